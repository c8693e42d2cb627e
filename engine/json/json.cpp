#include "distributary/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "engine/base/buffer.h"
#include "engine/json/scanner.h"
#include "engine/json/strings.h"
#include "engine/json/writer.h"

namespace distributary {

class JsonBuilder {
 public:
  [[gnu::visibility("hidden")]] Json build(const Cell& cell) {
    if (cell.kind == Kind::string) return cell.string(scratch_);
    if (!is_container(cell.kind)) return {cell.kind, std::string(cell.json())};
    Json json(cell.kind, "");
    for (const Cell& child : Children(cell)) {
      if (cell.kind == Kind::array) {
        json.items_.push_back(build(child));
      } else {
        json.members_.push_back({std::string(child.field->name), build(child)});
      }
    }
    return json;
  }

 private:
  std::string scratch_;
};

Json to_json(const Cell& value) { return JsonBuilder().build(value); }

namespace {

enum class Layout { compact, pretty, canonical };

void print(const Json& json, Layout layout, size_t depth, std::string& out) {
  if (json.is(Kind::string)) return append_quoted(out, json.text());
  if (!is_container(json.kind())) {
    out += json.text();
    return;
  }
  const auto new_line = [&](size_t indent) {
    if (layout == Layout::pretty && json.is(Kind::object)) out.append("\n").append(2 * indent, ' ');
  };
  std::vector<const Json::Member*> members;
  members.reserve(json.members().size());
  for (const Json::Member& member : json.members()) members.push_back(&member);
  if (layout == Layout::canonical) std::ranges::sort(members, {}, &Json::Member::name);

  out += json.is(Kind::object) ? '{' : '[';
  for (const Json& item : json.items()) {
    if (&item != json.items().data()) out += layout == Layout::pretty ? ", " : ",";
    print(item, layout, depth, out);
  }
  for (const Json::Member* member : members) {
    if (member != members.front()) out += ',';
    new_line(depth + 1);
    append_quoted(out, member->name);
    out.append(layout == Layout::pretty ? ": " : ":");
    print(member->value, layout, depth + 1, out);
  }
  if (!members.empty()) new_line(depth);
  out += json.is(Kind::object) ? '}' : ']';
}

std::string printed(const Json& json, Layout layout) {
  std::string out;
  print(json, layout, 0, out);
  return out;
}

}  // namespace

Json::Json() = default;
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json::Json(Kind kind, std::string text) : kind_(kind), text_(std::move(text)) {}
Json::Json(std::string text) : Json(Kind::string, std::move(text)) {}
Json::Json(std::string_view text) : Json(std::string(text)) {}
Json::Json(const char* text) : Json(std::string(text)) {}

Json::Json(double value) {
  if (!std::isfinite(value)) return;
  *this = number(fmt::format("{}", value));
  if (text_.find_first_of(".e") == std::string::npos) text_ += ".0";
}

Json Json::boolean(bool value) { return {Kind::boolean, value ? "true" : "false"}; }
Json Json::integer(uint64_t value) { return {Kind::integer, std::to_string(value)}; }
Json Json::number(std::string digits) { return {Kind::number, std::move(digits)}; }

Json Json::array(std::vector<Json> items) {
  Json json(Kind::array, "");
  json.items_ = std::move(items);
  return json;
}

Json Json::object() { return {Kind::object, ""}; }

Json Json::object(std::vector<Member> members) {
  Json json = object();
  json.members_ = std::move(members);
  return json;
}

std::optional<Json> Json::parse(std::string_view text) {
  Fault ignored;
  return parse(text, ignored);
}

std::optional<Json> Json::parse(std::string_view text, Fault& fault) {
  Buffer copy;
  FieldTable fields;
  Row row;
  Scanner scanner(fields);
  if (scanner.document(text, copy, fields.add_root(), row)) return JsonBuilder().build(row.root());
  const auto [at, expected] = scanner.fault();
  fault = {static_cast<size_t>(at - copy.data()), expected.empty() ? "less nesting" : expected};
  return std::nullopt;
}

std::optional<int64_t> Json::to_integer() const {
  int64_t integer = 0;
  const auto [end, failure] = std::from_chars(text_.data(), text_.data() + text_.size(), integer);
  return failure == std::errc() && end == text_.data() + text_.size() ? std::optional(integer) : std::nullopt;
}

const Json* Json::find(std::string_view name) const {
  const auto found = std::ranges::find(members_, name, &Member::name);
  return found == members_.end() ? nullptr : &found->value;
}

Json* Json::find(std::string_view name) { return const_cast<Json*>(std::as_const(*this).find(name)); }

const Json& Json::operator[](std::string_view name) const {
  static const Json absent;
  const Json* found = find(name);
  return found == nullptr ? absent : *found;
}

Json& Json::set(std::string_view name, Json value) {
  if (Json* found = find(name)) return *found = std::move(value);
  members_.push_back({std::string(name), std::move(value)});
  return members_.back().value;
}

void Json::erase(std::string_view name) {
  std::erase_if(members_, [&](const Member& member) { return member.name == name; });
}

std::string Json::dump() const { return printed(*this, Layout::compact); }
std::string Json::pretty() const { return printed(*this, Layout::pretty) + '\n'; }
std::string Json::canonical() const { return printed(*this, Layout::canonical); }

bool Json::operator==(const Json& other) const = default;

}  // namespace distributary
