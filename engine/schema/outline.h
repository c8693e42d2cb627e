// The members that a JSON Schema declares, as a tree of names, wherever it declares them: in `properties`, in the
// branches of a union, behind a `$ref`, or for the elements of an array.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/json.h"
#include "engine/json/path.h"

namespace distributary {

class Outline {
 public:
  // Returns whether to go on into the member.
  using Visit = std::function<bool(const Path& path, const Outline& member)>;

  Outline() = default;
  explicit Outline(const Json& schema) { add(schema); }
  // Adds what another version of the schema declares.
  void add(const Json& schema);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<Outline>& members() const { return members_; }
  [[nodiscard]] const std::set<std::string>& required() const { return required_; }
  // Whether it has `properties`, even empty ones.
  [[nodiscard]] bool lists_members() const { return lists_members_; }
  // Whether its parent is an array, whose elements have this member.
  [[nodiscard]] bool in_elements() const { return in_elements_; }

  // Both give null for what is not declared.
  [[nodiscard]] const Outline* member(std::string_view name) const;
  [[nodiscard]] const Outline* find(std::span<const std::string> path) const;
  // Parents come before their members.
  void visit(const Visit& visitor) const;

 private:
  // `followed` holds the root, and what each reference on the way here points at.
  void add(const Json& schema, std::vector<const Json*>& followed, bool of_elements);
  void visit(const Visit& visitor, Path& path) const;

  std::string name_;
  std::vector<Outline> members_;
  std::map<std::string, size_t, std::less<>> positions_;
  std::set<std::string> required_;
  bool lists_members_ = false;
  bool in_elements_ = true;
};

}  // namespace distributary
