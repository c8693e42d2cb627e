#include "stages/split/name_template.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "distributary/error.h"
#include "engine/base/names.h"
#include "engine/base/unicode.h"

namespace distributary {
namespace {

Error malformed(std::string cause, std::string remedy) {
  return Error::configuration({std::move(cause), std::move(remedy)});
}

}  // namespace

NameTemplate::NameTemplate(std::string text, NameCase name_case) : text_(std::move(text)), case_(name_case) {
  for (std::string_view rest = text_; !rest.empty();) {
    const size_t literal =
        rest.starts_with("{{") || rest.starts_with("}}") ? 1 : std::min(rest.find_first_of("{}"), rest.size());
    if (literal != 0) {
      parts_.push_back({Part::Type::text, std::string(rest.substr(0, literal))});
      rest.remove_prefix(rest[0] == '{' || rest[0] == '}' ? 2 : literal);
      continue;
    }
    const size_t close = rest.find_first_of("{}", 1);
    if (rest[0] == '}' || close == std::string_view::npos || rest[close] != '}') {
      throw malformed("the template has a brace without its partner",
                      "write fields as {name}, and a brace itself as {{ or }}");
    }
    add_placeholder(rest.substr(1, close - 1));
    rest.remove_prefix(close + 1);
  }
  if (fields_.empty()) {
    throw malformed("the template names no field of the record, so it would split nothing",
                    "put a field in braces, as in \"{tenant_id}_{@stream}\"");
  }
}

void NameTemplate::add_placeholder(std::string_view inside) {
  if (inside == "@stream") return parts_.push_back({Part::Type::incoming_stream});
  const Path path = parse_path(inside);
  if (std::ranges::any_of(path, &std::string::empty)) {
    throw malformed(fmt::format("{{{}}} in the template is not a path", inside),
                    R"(write {a.b} for b within a, and \. for a dot in a name)");
  }
  // Other names with an @ are fields, as in `@type`.
  if (inside.starts_with('@') && near_match(inside, {"@stream"})) {
    throw malformed(fmt::format("{{{}}} in the template is unknown", inside), "did you mean {@stream}?");
  }
  const auto field = static_cast<size_t>(std::ranges::find(fields_, path) - fields_.begin());
  if (field == fields_.size()) fields_.push_back(path);
  parts_.push_back({Part::Type::field, {}, field});
}

SplitKey NameTemplate::normalise(SplitKey key) const {
  for (std::optional<std::string>& value : key) {
    if (value) value = case_ == NameCase::lower ? to_lower(to_nfc(*value)) : to_nfc(*value);
  }
  return key;
}

std::string NameTemplate::name(std::string_view incoming_stream, const SplitKey& normalised_key) const {
  std::string name;
  for (const Part& part : parts_) {
    if (part.type != Part::Type::field) {
      name += part.type == Part::Type::text ? part.text : incoming_stream;
    } else {
      const std::optional<std::string>& value = normalised_key[part.field];
      name += value ? name_part(*value) : "_none";
    }
  }
  return case_ == NameCase::lower ? to_lower(name) : name;
}

std::string NameTemplate::glob(std::string_view incoming_stream) const {
  std::string glob;
  for (const Part& part : parts_)
    glob += part.type == Part::Type::field ? "*" : part.type == Part::Type::text ? part.text : incoming_stream;
  return case_ == NameCase::lower ? to_lower(glob) : glob;
}

std::string NameTemplate::name_part(const std::string& value) const {
  const auto is_kept = [](char byte) { return is_ascii_letter(byte) || is_ascii_digit(byte) || byte == '_'; };
  if (case_ != NameCase::hash && std::ranges::all_of(value, is_kept)) return value;
  std::string part;
  bool in_run = false;
  for (const char32_t letter : to_code_points(value)) {
    const bool kept = letter == U'_' || is_letter(letter) || is_decimal_digit(letter);
    if (kept || !in_run) append_code_point(part, kept ? letter : U'_');
    in_run = !kept;
  }
  if (case_ == NameCase::hash) part = to_lower(part);
  return part == value ? part : part + hash_suffix(value);
}

}  // namespace distributary
