#include "engine/base/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "engine/base/names.h"
#include "engine/base/unicode.h"

namespace distributary {

const Setting* Options::find(std::string_view key) {
  if (std::ranges::find(known_, key) == known_.end()) known_.emplace_back(key);
  if (map_->form != Setting::Form::map) return nullptr;
  const auto found = std::ranges::find(map_->children, key, &Setting::key);
  return found == map_->children.end() ? nullptr : &*found;
}

bool Options::has(std::string_view key) {
  const Setting* setting = find(key);
  return setting != nullptr && setting->form != Setting::Form::null;
}

bool Options::require(std::string_view key, std::string_view example) {
  if (has(key)) return true;
  refuse(key, fmt::format("\"{}\" is missing", key), fmt::format("add it, as in {}: {}", key, example));
  return false;
}

std::optional<std::string> Options::text(std::string_view key) {
  if (!has(key)) return std::nullopt;
  if (const Setting* setting = find(key); setting->is_scalar()) return setting->text;
  refuse(key, fmt::format("\"{}\" must be text", key), "put quotes around text that starts with { or [");
  return std::nullopt;
}

std::optional<std::string> Options::path(std::string_view key) {
  std::optional<std::string> path = text(key);
  if (path && path->starts_with("~/")) {
    refuse(key, "only a shell knows what ~ means", "write ${HOME} in its place");
    return std::nullopt;
  }
  if (!path || (!path->empty() && path->find('\0') == std::string::npos)) return path;
  refuse(key, fmt::format("\"{}\" is not a path", key), "name a file, or leave the key out");
  return std::nullopt;
}

std::optional<std::vector<std::string>> Options::texts(std::string_view key) {
  if (!has(key)) return std::nullopt;
  const Setting& setting = *find(key);
  if (setting.is_scalar()) return std::vector{setting.text};
  if (setting.form != Setting::Form::list || !std::ranges::all_of(setting.children, &Setting::is_scalar)) {
    refuse(key, fmt::format("\"{}\" must be a list of names", key), fmt::format(R"(write it as {}: ["a", "b"])", key));
    return std::nullopt;
  }
  std::vector<std::string> items;
  items.reserve(setting.children.size());
  for (const Setting& item : setting.children) items.push_back(item.text);
  return items;
}

std::optional<bool> Options::flag(std::string_view key) {
  if (!has(key)) return std::nullopt;
  const std::string word = to_lower(find(key)->text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  refuse(key, fmt::format(R"("{}" cannot be "{}")", key, find(key)->text), "use true or false");
  return std::nullopt;
}

std::optional<int64_t> Options::integer(std::string_view key, int64_t minimum) {
  if (!has(key)) return std::nullopt;
  const std::string& digits = find(key)->text;
  int64_t value = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (failure == std::errc() && end == digits.data() + digits.size() && value >= minimum) return value;
  refuse(key, fmt::format(R"("{}" cannot be "{}")", key, digits),
         fmt::format("use a whole number from {} up", minimum));
  return std::nullopt;
}

std::optional<size_t> Options::index_in(std::string_view key, const std::vector<std::string>& names) {
  const Setting* setting = find(key);
  if (setting == nullptr) return std::nullopt;
  const bool is_null = setting->form == Setting::Form::null;
  const auto found = std::ranges::find(names, is_null ? "null" : setting->text);
  if (found != names.end()) return found - names.begin();
  if (!is_null) {
    std::string remedy = "use one of: " + names[0];
    for (size_t i = 1; i < names.size(); ++i) remedy += ", " + names[i];
    if (near_match(setting->text, names)) remedy = suggest(setting->text, names) + " (" + remedy + ")";
    refuse(key, fmt::format(R"("{}" cannot be "{}")", key, setting->text), std::move(remedy));
  }
  return std::nullopt;
}

Options& Options::section(std::string_view key) {
  const Setting* setting = find(key);
  return setting != nullptr ? section(*setting) : empty_section(place());
}

Options& Options::empty_section(const std::string& place) {
  Setting& absent = reader_->absent_sections_.emplace_back();
  absent.place = place;
  return section(absent);
}

Options& Options::section(const Setting& map) { return reader_->open(map); }

void Options::refuse(std::string_view key, std::string cause, std::string remedy) {
  const Setting* setting = find(key);
  refuse({std::move(cause), std::move(remedy), setting == nullptr ? place() : setting->place});
}

void Options::refuse(std::string_view key, const Error& error) {
  for (const Problem& problem : error.problems()) refuse(key, problem.cause, problem.remedy);
}

void Options::refuse_all(const Error& error) {
  for (const Problem& problem : error.problems()) refuse(problem);
}

void Options::refuse(Problem problem) { reader_->problems_.push_back(std::move(problem)); }

void Options::report_unknown_keys() {
  if (excused_ || map_->form != Setting::Form::map) return;
  for (const Setting& child : map_->children) {
    if (std::ranges::find(known_, child.key) != known_.end()) continue;
    refuse({fmt::format("unknown key \"{}\"", child.key), suggest(child.key, known_), child.key_place});
  }
}

Options& OptionsReader::open(const Setting& map) {
  if (map.form != Setting::Form::map && map.form != Setting::Form::null) {
    problems_.push_back({fmt::format("{} must be a map of settings", map.key.empty() ? "this" : '"' + map.key + '"'),
                         "write it as {key: value, ...}", map.place});
  }
  return sections_.emplace_back(Options(map, *this));
}

void OptionsReader::finish() {
  for (Options& section : sections_) section.report_unknown_keys();
  if (problems_.empty()) return;
  std::ranges::stable_sort(problems_, [](const Problem& left, const Problem& right) {
    return strverscmp(left.place.c_str(), right.place.c_str()) < 0;
  });
  throw Error(Error::Blame::configuration, std::move(problems_));
}

}  // namespace distributary
