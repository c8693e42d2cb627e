// Fits records to a table: finds or adds each member's column, converts its value, and gathers `_unmapped_data`.
//
// Threads: one for each worker, shared by all its streams.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/json/field_map.h"
#include "engine/json/path.h"
#include "engine/stage/record.h"
#include "stages/manage_schema/converter.h"
#include "stages/manage_schema/settings.h"
#include "stages/manage_schema/table_editor.h"

namespace distributary {

// What is worked out once for each version of a table.
struct TablePlan {
  explicit TablePlan(const Table& table);

  // The columns that no row may lack.
  std::vector<std::pair<std::string, uint32_t>> key;  // With Table::absent for one that no record has brought yet.
  std::vector<uint32_t> required;

  std::vector<Shortcut> shortcuts;  // By column. Empty if the destination fills in any column by itself.
  uint32_t version;
};

class RecordFitter {
 public:
  explicit RecordFitter(const ManageSettings& settings)
      : settings_(settings),
        needs_order_(!settings.store || !settings.store->takes_any_order()),
        converter_(settings.store.get()) {}

  // Fills in Record::values, or says why the record is bad. `plan` is that of the table before any edit,
  // and must last as long as this does.
  std::optional<Problem> fit(Record& record, TableEditor& editor, const TablePlan& plan);

 private:
  enum class Role : uint8_t { data, deletion, hint, reserved };

  struct Member {
    const TablePlan* plan;  // If set, it is a data member, and the next two are right for that plan's table.
    uint32_t last_column;
    Shortcut shortcut;
    Role role;
    uint64_t hash;
    std::string column;
  };

  struct Unmapped {
    std::string_view column;
    const Cell* value;
  };

  [[nodiscard]] Member member_for(const Field& field) const;
  Member& member_of(const Cell& cell) {
    return members_.at(cell.field, [this](const Field* field) { return member_for(*field); });
  }
  static bool aim(Member& member, const Table& table, const TablePlan& plan);
  bool place_plain_record(Record& record, const Cell* version, const Table& table, const TablePlan& plan);
  void place_any_record(Record& record, const Cell* version, TableEditor& editor);
  void place(const Cell& cell, Member& member, Record& record, TableEditor& editor);
  void store(const Cell& cell, uint32_t column, Record& record, TableEditor& editor);
  void settle_misfit(Fit fit, Record& record, TableEditor& editor);
  bool sort_by_column(std::vector<Value>& values, const Table& table);
  bool have_own_columns(const std::vector<Value>& values, const Table& table);
  void place_nulls(Record& record, const Table& table);
  void unmap(std::string_view column, const Cell& value) { unmapped_.push_back({column, &value}); }
  [[nodiscard]] std::optional<Problem> check(const Record& record, const Table& table, const TablePlan& plan) const;
  [[nodiscard]] Problem explain_lack(const Record& record, const Table& table, const std::string& column,
                                     bool is_key) const;
  std::optional<Problem> store_unmapped(Record& record, TableEditor& editor);

  const ManageSettings& settings_;
  bool needs_order_;
  Converter converter_;
  FieldMap<Member> members_;
  FieldFinder version_{{"version"}};
  uint64_t serial_ = 0;
  std::vector<uint64_t> claimed_;  // By column: the serial of the last record that had a value for it.
  std::vector<uint64_t> present_;
  std::vector<Value> by_column_;
  std::vector<Unmapped> unmapped_;
  std::vector<uint64_t> nulls_;  // The hashes of their columns.
  uint64_t collisions_ = 0;
  std::unordered_map<std::string_view, size_t> name_uses_;
  Buffer json_;
};

}  // namespace distributary
