#include "stages/infer_schema/shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/hash.h"
#include "engine/schema/schema.h"

namespace distributary {
namespace {

// Every property is nullable, so a null changes nothing. A number's schema takes integers too, and a string's times.
Sorts shown_by(const Cell& value) {
  if (value.kind == Kind::null) return 0;
  if (LastDate none; is_time(value, none)) return time_sort;
  return sort_of(value.kind) | (value.kind == Kind::number ? sort_of(Kind::integer) : 0) |
         (value.kind == Kind::string ? time_sort : 0);
}

}  // namespace

size_t Shape::find_child(size_t parent, bool is_items, std::string_view name) const {
  const Node& node = nodes_[parent];
  if (is_items) return node.items;
  const auto member = node.members.find(name);
  return member == node.members.end() ? absent : member->second;
}

bool Shape::may_add_child(size_t parent, bool is_items) const {
  return nodes_[parent].depth < max_depth && (is_items || properties_ < max_properties);
}

size_t Shape::add_child(size_t parent, bool is_items, std::string_view name) {
  const size_t child = nodes_.size();
  properties_ += is_items ? 0 : 1;
  nodes_.push_back({std::string(name), hash_of(fmt::format("{} {} {} {}", child, parent, is_items, name)) | 1, 0, {}});
  nodes_.back().depth = nodes_[parent].depth + 1;
  fingerprint_ += nodes_.back().hash;
  (is_items ? nodes_[parent].items : nodes_[parent].members[std::string(name)]) = child;
  return child;
}

bool Shape::covers(const Cell& value, size_t node, CoveredFields& known) const {
  if ((shown_by(value) & ~nodes_[node].sorts) != 0) return false;
  known.add(value.field, nodes_[node].sorts);
  const bool is_items = value.kind == Kind::array;
  for (const Cell& child : Children(value)) {
    const size_t own = find_child(node, is_items, child.field->name);
    if (own == absent ? may_add_child(node, is_items) : !covers(child, own, known)) return false;
  }
  return true;
}

void Shape::widen(const Cell& value, size_t node) {
  const auto more = static_cast<Sorts>(shown_by(value) & ~nodes_[node].sorts);
  nodes_[node].sorts |= more;
  fingerprint_ += 2 * nodes_[node].hash * more + (node == 0 ? more : 0);
  const bool is_items = value.kind == Kind::array;
  for (const Cell& child : Children(value)) {
    size_t own = find_child(node, is_items, child.field->name);
    if (own == absent && may_add_child(node, is_items)) own = add_child(node, is_items, child.field->name);
    if (own != absent) widen(child, own);
  }
}

Json Shape::schema_of(size_t node) const {
  const Node& own = nodes_[node];
  const bool only_times = (own.sorts & (time_sort | sort_of(Kind::string))) == time_sort;
  Kinds kinds = only_times ? Kinds{Kind::string} : Kinds();
  for (const Kind kind : all_kinds) {
    if ((own.sorts & sort_of(kind)) != 0) kinds |= {kind};
  }
  Json types = type_list(kinds);
  // Targets cannot make a column of nulls alone.
  if (types.items().empty()) types.items().emplace_back("string");
  types.items().emplace_back("null");
  Json schema = Json::object({{"type", std::move(types)}});
  if (own.sorts == time_sort) schema.set("format", "date-time");

  if (kinds.has(Kind::object) || node == 0) {
    std::vector<size_t> members;
    members.reserve(own.members.size());
    for (const auto& [name, member] : own.members) members.push_back(member);
    std::ranges::sort(members);
    Json& properties = schema.set("properties", Json::object());
    for (const size_t member : members) properties.members().push_back({nodes_[member].name, schema_of(member)});
  }
  if (own.items != absent) schema.set("items", schema_of(own.items));
  return schema;
}

}  // namespace distributary
