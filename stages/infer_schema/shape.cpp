#include "stages/infer_schema/shape.h"

#include <algorithm>
#include <utility>

#include "engine/schema/schema.h"

namespace distributary {
namespace {

// Every property is nullable, so a null changes nothing; and a number's schema takes integers too.
Kinds shown_by(Kind kind) {
  if (kind == Kind::null) return {};
  return kind == Kind::number ? Kinds{Kind::integer, Kind::number} : Kinds{kind};
}

}  // namespace

size_t Shape::find_child(size_t parent, bool is_items, std::string_view name) const {
  const Node& node = nodes_[parent];
  if (is_items) return node.items;
  const auto member = node.members.find(name);
  return member == node.members.end() ? absent : member->second;
}

size_t Shape::add_child(size_t parent, bool is_items, std::string_view name) {
  const size_t child = nodes_.size();
  const bool declared = nodes_[parent].declared && (is_items || declared_properties_ < max_properties);
  if (declared && !is_items) ++declared_properties_;
  nodes_.push_back({parent, std::string(name), is_items, declared, {}, {}});
  (is_items ? nodes_[parent].items : nodes_[parent].members[std::string(name)]) = child;
  return child;
}

bool Shape::covers(const Cell& value, size_t node) const {
  if (!shown_by(value.kind).within(nodes_[node].kinds)) return false;
  const bool is_items = value.kind == Kind::array;
  for (const Cell& child : Children(value)) {
    const size_t known = find_child(node, is_items, child.field->name);
    if (known == absent ? is_items || !settled_full_ : !covers(child, known)) return false;
  }
  return true;
}

bool Shape::widen(const Cell& value, size_t node) {
  bool changed = !shown_by(value.kind).within(nodes_[node].kinds) && nodes_[node].declared;
  nodes_[node].kinds |= shown_by(value.kind);
  const bool is_items = value.kind == Kind::array;
  for (const Cell& child : Children(value)) {
    size_t known = find_child(node, is_items, child.field->name);
    if (known == absent) {
      if (settled_full_ && !is_items) continue;
      known = add_child(node, is_items, child.field->name);
      changed = changed || nodes_[known].declared;
    }
    changed = widen(child, known) || changed;
  }
  return changed;
}

void Shape::merge(const Shape& later) {
  std::vector<size_t> ours(later.nodes_.size(), absent);
  for (size_t theirs = 0; theirs < later.nodes_.size(); ++theirs) {
    const Node& node = later.nodes_[theirs];
    size_t& own = ours[theirs];
    if (theirs == 0) {
      own = 0;
    } else if (const size_t parent = ours[node.parent]; parent != absent) {
      own = find_child(parent, node.is_items, node.name);
      if (own == absent && (node.is_items || declared_properties_ < max_properties))
        own = add_child(parent, node.is_items, node.name);
    }
    if (own != absent) nodes_[own].kinds |= node.kinds;
  }
  settled_full_ = declared_properties_ == max_properties;
}

Json Shape::schema_of(size_t node) const {
  const Node& own = nodes_[node];
  Json types = type_list(own.kinds);
  // Targets cannot make a column of nulls alone.
  if (types.items().empty()) types.items().emplace_back("string");
  types.items().emplace_back("null");
  Json schema = Json::object({{"type", std::move(types)}});

  if (own.kinds.has(Kind::object) || node == 0) {
    std::vector<size_t> members;
    for (const auto& [name, member] : own.members) {
      if (nodes_[member].declared) members.push_back(member);
    }
    std::ranges::sort(members);
    Json& properties = schema.set("properties", Json::object());
    for (const size_t member : members) properties.members().push_back({nodes_[member].name, schema_of(member)});
  }
  if (own.items != absent) schema.set("items", schema_of(own.items));
  return schema;
}

}  // namespace distributary
