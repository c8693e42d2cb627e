#include "tests/fuzz/strict_json.h"

#include <simdjson.h>

#include <algorithm>
#include <cstdlib>

#include "engine/base/unicode.h"
#include "tests/fuzz/targets.h"

namespace distributary::fuzz {
namespace {

namespace dom = simdjson::dom;

std::string respelled(std::string_view text, std::string_view non_finite) {
  std::string out;
  bool in_string = false;
  size_t digits = 0;
  while (!text.empty()) {
    size_t size = in_string && text[0] == '\\' ? 2 : 1;
    std::string_view spelling = text.substr(0, size);
    in_string = in_string != (text[0] == '"');
    digits = !in_string && is_ascii_digit(text[0]) ? digits + 1 : 0;
    if (digits > 2) spelling = {};
    const auto replace = [&](std::string_view from, std::string_view to) {
      if (!text.starts_with(from)) return;
      size = from.size();
      spelling = to;
    };
    for (const char* surrogate : {"\\ud", "\\uD"}) replace(surrogate, "\\u0");
    for (const char* word : {"NaN", "Infinity", "-Infinity"}) replace(word, in_string ? word : non_finite);
    out += spelling;
    text.remove_prefix(std::min(size, text.size()));
  }
  return out;
}

simdjson::simdjson_result<dom::element> strictly_parsed(const std::string& text) {
  static dom::parser parser;
  return parser.parse(text);
}

bool is_same(const Json& ours, dom::element theirs);

// A repeated name keeps its first place and its last value.
bool has_same_members(const Json& ours, dom::object theirs) {
  std::vector<std::pair<std::string_view, dom::element>> members;
  for (const dom::key_value_pair member : theirs) {
    const auto known = std::ranges::find_if(members, [&](const auto& one) { return one.first == member.key; });
    (known == members.end() ? members.emplace_back(member.key, member.value) : *known).second = member.value;
  }
  return std::ranges::equal(ours.members(), members, [](const Json::Member& member, const auto& other) {
    return member.name == other.first && is_same(member.value, other.second);
  });
}

bool is_same(const Json& ours, dom::element theirs) {
  switch (ours.kind()) {
    case Kind::object:
      return theirs.is_object() && has_same_members(ours, theirs.get_object().value());
    case Kind::array: {
      if (!theirs.is_array()) return false;
      const dom::array items = theirs.get_array().value();
      return std::equal(ours.items().begin(), ours.items().end(), items.begin(), items.end(), is_same);
    }
    case Kind::string:
      return theirs.is_string() && theirs.get_string().value() == ours.text();
    case Kind::integer:
    case Kind::number:
      return theirs.is_number() && theirs.is_int64() == ours.is(Kind::integer) &&
             theirs.get_double().value() == std::strtod(ours.text().c_str(), nullptr);
    default:
      return simdjson::minify(theirs) == ours.text();
  }
}

}  // namespace

std::string tamed(std::string_view text) { return respelled(text, "null"); }

bool is_json(std::string_view text) {
  const simdjson::error_code verdict = strictly_parsed(respelled(text, "?")).error();
  return verdict == simdjson::SUCCESS || verdict == simdjson::DEPTH_ERROR;
}

void require_same_reading(const std::string& text, const std::optional<Json>& ours) {
  const simdjson::simdjson_result<dom::element> theirs = strictly_parsed(text);
  // Its limit on nesting is one less than ours, and only its later versions skip a byte-order mark.
  if (theirs.error() == simdjson::DEPTH_ERROR || text.starts_with("\xEF\xBB\xBF")) return;
  require(ours.has_value() == (theirs.error() == simdjson::SUCCESS), "we refuse just what simdjson refuses");
  require(!ours || is_same(*ours, theirs.value_unsafe()), "we read the value that simdjson reads");
}

}  // namespace distributary::fuzz
