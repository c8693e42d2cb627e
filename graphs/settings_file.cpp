#include "graphs/settings_file.h"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "engine/base/unicode.h"
#include "engine/json/settings_json.h"
#include "engine/json/strings.h"

namespace distributary {
namespace {

// Aliases can make a few lines stand for a vast or endless tree.
constexpr size_t max_nodes = 200'000;
constexpr size_t max_text_bytes = size_t{64} << 20;
constexpr size_t max_depth = 200;
// yaml-cpp builds the whole tree first, at a kilobyte for each value; and each value comes with one of these marks.
constexpr std::string_view value_marks = ",:-?[{";
constexpr int64_t max_value_marks = 800'000;

std::string place_of(const std::string& name, const YAML::Mark& mark) {
  return mark.is_null() ? name : fmt::format("{}:{}:{}", name, mark.line + 1, mark.column + 1);
}

// YAML counts a lone CR as a line break. yaml-cpp does not, and would take the whole file for its first comment.
std::string with_newlines(std::string text) {
  for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (at + 1 == text.size() || (text[at + 1] != '\n' && text[at + 1] != '\0')) text[at] = '\n';
  }
  return text;
}

// JSON writers escape an emoji as two surrogates, which yaml-cpp refuses. YAML has one escape for it.
std::string with_yaml_escapes(std::string text) {
  if (text.find("\\u") == std::string::npos || !Json::parse(text)) return text;
  std::string yaml;
  std::string_view rest = text;
  for (size_t escape = rest.find('\\'); escape != std::string_view::npos; escape = rest.find('\\')) {
    yaml += rest.substr(0, escape);
    rest.remove_prefix(escape);
    const char* start = rest.data();
    const char32_t high = take_escape(rest);
    if (is_high_surrogate(high) && rest.starts_with("\\u")) {
      yaml += fmt::format("\\U{:08X}", 0x10000U + ((high & 0x3FFU) << 10) + (take_escape(rest) & 0x3FFU));
    } else {
      yaml.append(start, rest.data());
    }
  }
  return yaml.append(rest);
}

std::string expand(std::string_view text, const std::string& place, std::vector<Problem>& problems) {
  std::string expanded;
  for (size_t open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    const size_t close = text.find('}', open);
    if (close == std::string_view::npos) break;
    expanded += text.substr(0, open);
    const std::string variable(text.substr(open + 2, close - open - 2));
    if (open != 0 && text[open - 1] == '$') {
      expanded += '{' + variable + '}';
    } else if (const char* value = secure_getenv(variable.c_str())) {
      expanded += value;
    } else {
      problems.push_back({fmt::format("the environment variable {} is not set", variable),
                          fmt::format("set it, or write $${{{}}} for the text itself", variable), place});
    }
    text.remove_prefix(close + 1);
  }
  expanded += text;
  if (!is_utf8(expanded)) problems.push_back({"this value is not valid UTF-8", "save the file as UTF-8", place});
  return expanded;
}

void expand_all(Setting& setting, std::vector<Problem>& problems) {
  setting.text = expand(setting.text, setting.place, problems);
  for (Setting& child : setting.children) expand_all(child, problems);
}

class Converter {
 public:
  explicit Converter(const std::string& name) : name_(name) {}

  Setting convert_document(const YAML::Node& root) {
    Setting setting = convert(root, 0);
    if (!problems_.empty()) throw Error(Error::Blame::configuration, std::move(problems_));
    return setting;
  }

 private:
  Setting convert(const YAML::Node& node, size_t depth) {
    Setting setting;
    setting.place = place_of(name_, node.Mark());
    text_bytes_ += node.Scalar().size();
    if (++nodes_ > max_nodes || depth > max_depth || text_bytes_ > max_text_bytes) {
      throw Error::configuration(
          {fmt::format("with its aliases expanded, the file has more than {} values, {} levels or {} MiB of text",
                       max_nodes, max_depth, max_text_bytes >> 20),
           "remove the aliases that refer to one another", setting.place});
    }
    if (node.IsScalar()) {
      setting.form = node.Tag() == "?" ? Setting::Form::plain : Setting::Form::quoted;
      setting.text = expand(node.Scalar(), setting.place, problems_);
    } else if (node.IsSequence()) {
      setting.form = Setting::Form::list;
      for (const YAML::Node& item : node) setting.children.push_back(convert(item, depth + 1));
    } else if (node.IsMap()) {
      setting.form = Setting::Form::map;
      add_members(node, depth, setting);
    }
    return setting;
  }

  void add_members(const YAML::Node& map, size_t depth, Setting& setting) {
    std::set<std::string> keys;
    std::vector<Setting> merged;
    for (const auto& member : map) {
      Setting child = convert(member.second, depth + 1);
      child.key = member.first.Scalar();
      text_bytes_ += child.key.size();
      child.key_place = place_of(name_, member.first.Mark());
      if (child.form == Setting::Form::null) child.place = child.key_place;
      if (child.key == "<<" && child.form == Setting::Form::map) {
        merged.insert(merged.begin(), child.children.begin(), child.children.end());
      } else if (keys.insert(child.key).second) {
        setting.children.push_back(std::move(child));
      } else {
        problems_.push_back(
            {fmt::format("the key {} is given twice", quote(child.key)), "keep one of them", child.key_place});
      }
    }
    for (Setting& child : merged) {
      if (keys.insert(child.key).second) setting.children.push_back(std::move(child));
    }
  }

  const std::string& name_;
  size_t nodes_ = 0;
  size_t text_bytes_ = 0;
  std::vector<Problem> problems_;
};

}  // namespace

Setting settings_from(const Json& json, const std::string& name) {
  Setting setting = to_setting(json, name);
  std::vector<Problem> problems;
  expand_all(setting, problems);
  if (!problems.empty()) throw Error(Error::Blame::configuration, std::move(problems));
  return setting;
}

Setting parse_settings(const std::string& text, const std::string& name) {
  if (std::ranges::count_if(text, [](char byte) { return is_in(value_marks, byte); }) > max_value_marks) {
    throw Error::configuration(
        {fmt::format("the file has more than the limit of {} of the characters {}", max_value_marks, value_marks),
         "check that the pipeline file comes before the inputs", name});
  }
  std::vector<YAML::Node> documents;
  try {
    for (const YAML::Node& document : YAML::LoadAll(with_yaml_escapes(with_newlines(text)))) {
      if (!document.IsNull()) documents.push_back(document);
    }
  } catch (const YAML::DeepRecursion&) {
    throw Error::configuration({fmt::format("the file is nested more than the limit of {} levels", max_depth),
                                "check that its brackets close", name});
  } catch (const YAML::Exception& failure) {
    throw Error::configuration(
        {"invalid YAML: " + failure.msg,
         "indent with spaces, and put quotes around text that has { } [ ] , : # or starts with % @ * !",
         place_of(name, failure.mark)});
  }
  if (documents.size() > 1) {
    throw Error::configuration({"the file has more than one document",
                                "keep one; and check that the pipeline file comes before the inputs",
                                place_of(name, documents[1].Mark())});
  }
  return Converter(name).convert_document(documents.empty() ? YAML::Node() : documents[0]);
}

}  // namespace distributary
