// Decides which column each member gets, where the table alone does not tell. The members' order never matters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "stages/manage_schema/flat_member.h"

namespace distributary {

// A member of one record, or of one SCHEMA, that asks for a column.
struct ColumnClaim {
  const FlatMember* member;
  const Cell* cell = nullptr;            // For a record.
  const ColumnType* declared = nullptr;  // For a SCHEMA, unless it allows only null.

  std::string name = {};   // Of the column that it gets, which may not exist yet.
  std::string owner = {};  // Of that column: its own path, or a twin's.
  std::string rival = {};  // If it is another than it asked for: whose that one is.
  bool is_repeat = false;  // A twin has brought the same value.

  [[nodiscard]] bool has_value() const { return cell != nullptr ? cell->kind != Kind::null : declared != nullptr; }
};

// A column that is kept for the member that the key or the timestamp column names.
struct Reservation {
  NamedMember named;
  std::string column;
  bool is_key;
};

// Adds one, for the column that the member has or will get.
void reserve_column(const ManageSettings& settings, const Table& table, const NamedMember& named, bool is_key,
                    std::vector<Reservation>& reservations);

class Allotment {
 public:
  Allotment(const ManageSettings& settings, const Table& table, std::span<const Reservation> reservations)
      : settings_(settings), table_(table), reservations_(reservations) {}

  // Throws if a key's own member has come to a table that is keyed by another.
  void settle(std::span<ColumnClaim> claims);

 private:
  enum class Answer : uint8_t { granted, taken, differs_from_twin };

  struct Seat {
    std::string owner;
    const ColumnClaim* valued = nullptr;
  };

  [[nodiscard]] const Reservation* reservation_of(const FlatMember& member) const;
  [[nodiscard]] bool is_key_column(uint64_t hash) const;
  [[nodiscard]] bool is_key_member(const FlatMember& member) const;
  [[nodiscard]] int rank_of(const FlatMember& member) const;
  [[nodiscard]] std::string reserved_for(const FlatMember& member, uint64_t hash) const;
  void settle(ColumnClaim& claim);
  bool take_reserved(ColumnClaim& claim, const Reservation& reservation);
  Answer ask(ColumnClaim& claim, const std::string& name, bool shares_with_twins);

  const ManageSettings& settings_;
  const Table& table_;
  std::span<const Reservation> reservations_;
  std::unordered_map<uint64_t, Seat> seats_;  // By the hash of the column's name.
};

}  // namespace distributary
