// A member of a record, as far as its column depends on it, and how to find that column in a table.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "engine/table/table.h"
#include "stages/manage_schema/settings.h"

namespace distributary {

// Paths that differ only in letter case and word separators are twins. Those that give one name share a column, until
// something shows that they are different fields.
struct FlatMember {
  FlatMember(const ManageSettings& settings, std::string_view flat_name, std::string its_path);

  [[nodiscard]] bool is_twin_of(const std::string& other_path) const;

  // Its column, or Table::absent if it has yet to get one.
  [[nodiscard]] uint32_t find_column(const ManageSettings& settings, const Table& table) const;
  // `name`, unless the table has no such column, but one without an owner that is spelled as the member.
  [[nodiscard]] const std::string& first_choice(const Table& table) const;
  // For when another field has `name`, and for when a twin has it. Those too may be taken, hence the attempts.
  [[nodiscard]] std::string name_beside_rival(const ManageSettings& settings, size_t attempt) const;
  [[nodiscard]] std::string name_beside_twin(const ManageSettings& settings, size_t attempt) const;

  std::string path;   // As in member_path.h.
  std::string twins;  // What it shares with them.
  size_t depth;
  std::string name;        // Of the column that it asks for.
  bool is_chosen = false;  // column_names has this very path.
  uint64_t name_hash;

 private:
  // Of the other names that its column may have. Few tables have any, so most look-ups end with these.
  std::array<uint64_t, 3> other_hashes_;
};

// What a setting or a hint calls a member: its path, or the name of its column.
struct NamedMember {
  enum class Match : uint8_t { exact, twin, loose, none };

  // `flatten` is the number of the one that the stream has passed.
  NamedMember(const ManageSettings& settings, size_t flatten, const std::string& its_text);
  NamedMember(FlatMember its_member, bool may_be_a_column)
      : member(std::move(its_member)), text(member.path), may_be_column(may_be_a_column) {}

  // `column` is the one that `other` has, or asks for.
  [[nodiscard]] Match match(const FlatMember& other, const std::string& column) const;

  FlatMember member;
  std::string text;
  std::string undivided = {};  // The path of a top-level member whose name has the dots.
  bool may_be_column;
};

}  // namespace distributary
