// Fits records to a table: finds or adds each member's column, and converts its value.
//
// Threads: one for each worker, shared by all its streams.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/json/field_map.h"
#include "engine/json/path.h"
#include "engine/stage/record.h"
#include "stages/manage_schema/converter.h"
#include "stages/manage_schema/settings.h"
#include "stages/manage_schema/table_editor.h"
#include "stages/manage_schema/unmapped_values.h"
#include "stages/manage_schema/widening.h"

namespace distributary {

// What is worked out once for each version of a table.
struct TablePlan {
  TablePlan(const Table& table, const Converter& converter);

  // The columns that no row may lack.
  std::vector<std::pair<std::string, uint32_t>> key;  // With Table::absent for one that no record has brought yet.
  std::vector<uint32_t> required;

  std::vector<Shortcut> shortcuts;  // By column, as is the next.
  std::vector<uint64_t> owners;     // The hashes of their paths.
  bool fills_itself = false;        // The destination does so for some column.
  uint32_t version;
};

class RecordFitter {
 public:
  RecordFitter(const ManageSettings& settings, const Widening& widening)
      : settings_(settings),
        widening_(widening),
        needs_order_(!settings.store || !settings.store->takes_any_order()),
        converter_(settings) {}

  [[nodiscard]] const Converter& converter() const { return converter_; }
  // Fills in Record::values, or says why the record is bad. `plan` is that of the table before any edit,
  // and must last as long as this does.
  std::optional<Problem> fit(Record& record, TableEditor& editor, const TablePlan& plan);

 private:
  enum class Role : uint8_t { data, deletion, hint };

  // What is known of a Field.
  struct Aim {
    const TablePlan* plan;  // If set, it is a data member, and the next two are right for that plan's table.
    uint32_t column;
    Shortcut shortcut;
    Role role;
    uint64_t name_hash;
    uint64_t path_hash;
    const StreamSettings* asked;  // Set if its path depends on that.
    std::unique_ptr<const FlatMember> member;
  };

  struct Placement {
    const Cell* cell;
    const Aim* aim;
    uint32_t column;
  };

  [[nodiscard]] Aim aim_for(const Field& field) const;
  Aim& aim_of(const Cell& cell) {
    return aims_.at(cell.field, [this](const Field* field) { return aim_for(*field); });
  }
  void refresh(Aim& aim, const Field& field) const;
  bool take_aim(Aim& aim, const Field& field, const Table& table, const TablePlan& plan) const;
  bool place_plain_record(Record& record, const Cell* version, const Table& table, const TablePlan& plan);
  bool fits_unchanged(const Cell& cell, const Column& column, Value& value, Arena& scratch);
  void place_any_record(Record& record, const Cell* version, TableEditor& editor, const TablePlan& plan);
  void find_columns(Record& record, TableEditor& editor, const TablePlan& plan);
  void settle_claims(Record& record, TableEditor& editor);
  void store(const Cell& cell, const FlatMember* member, uint32_t column, Record& record, TableEditor& editor);
  Fit change_column(Fit fit, const FlatMember& member, Record& record, TableEditor& editor);
  bool sort_by_column(std::vector<Value>& values, const Table& table);
  bool have_own_columns(const std::vector<Value>& values, const Table& table);
  void place_nulls(Record& record, const Table& table);
  [[nodiscard]] std::optional<Problem> check(const Record& record, const Table& table, const TablePlan& plan) const;
  [[nodiscard]] Problem explain_lack(const Record& record, const Table& table, const std::string& column,
                                     bool is_key) const;

  const ManageSettings& settings_;
  const Widening& widening_;
  const StreamSettings* asked_ = nullptr;  // By the stream of the record at hand.
  bool needs_order_;
  Converter converter_;
  FieldMap<Aim> aims_;
  FieldFinder version_{{"version"}};
  uint64_t serial_ = 0;
  std::vector<uint64_t> claimed_;  // By column: the serial of the last record that had a value for it.
  std::vector<uint64_t> present_;
  std::vector<Value> by_column_;
  std::vector<Placement> placements_;
  std::vector<Placement> nulls_;
  std::vector<uint32_t> contested_;
  std::vector<ColumnClaim> claims_;
  UnmappedValues unmapped_;
};

}  // namespace distributary
