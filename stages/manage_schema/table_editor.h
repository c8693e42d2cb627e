// The rules by which a table grows. The table is copied at the first change, so that a rejected record leaves no trace.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/stage/record.h"
#include "engine/table/table.h"
#include "stages/manage_schema/allotment.h"
#include "stages/manage_schema/converter.h"
#include "stages/manage_schema/settings.h"
#include "stages/manage_schema/stream_settings.h"

namespace distributary {

class TableEditor {
 public:
  TableEditor(const ManageSettings& settings, const StreamSettings& the_asked, const std::string& the_stream)
      : asked(the_asked), stream(the_stream), settings_(settings) {}

  // The table before the stream's first record: the stored one, or an empty one.
  [[nodiscard]] TablePtr first_table() const;

  void start(const Table& table) {
    table_ = &table;
    draft_.reset();
  }
  [[nodiscard]] const Table& table() const { return *table_; }
  // Null if nothing has changed since start().
  [[nodiscard]] TablePtr changed() const { return draft_; }
  [[nodiscard]] bool has_changed() const { return draft_ != nullptr; }
  // About the columns that changed() has gained because their names were taken.
  [[nodiscard]] const std::vector<Problem>& clashes() const { return clashes_; }
  [[nodiscard]] const std::string& table_name();

  // Settles the key, and adds the declared columns. `record` is the one at hand, if any, for its hints.
  void follow_schema(const Record* record, bool is_bare);
  // Names each claim's column, and adds those that are new, unless the table is frozen or full. `converter` is null for
  // the claims of a SCHEMA.
  void allot(std::span<ColumnClaim> claims, const Record* record, Converter* converter);
  // For `_unmapped_data` and the version, which a table always takes.
  uint32_t find_or_add_own(const char* name, ColumnType::Base base, const Record& record);
  [[nodiscard]] bool may_widen(uint32_t column, const FlatMember& member) const;
  // Whether the user or a hint asks for a timestamp by name.
  [[nodiscard]] bool is_named_timestamp(uint32_t column, const FlatMember& member, const Record& record) const;
  void replace(uint32_t index, Column column) { edit().replace(index, std::move(column)); }

  const StreamSettings& asked;
  const std::string& stream;

 private:
  using Hints = std::vector<std::pair<NamedMember, std::optional<ColumnType>>>;

  Table& edit();
  [[nodiscard]] std::vector<std::string> choose_key(const Record* record, bool is_bare);
  [[nodiscard]] std::vector<std::string> reserve_key(const std::vector<NamedMember>& key);
  [[nodiscard]] std::vector<NamedMember> implied_key(const Record* record, bool is_bare) const;
  [[nodiscard]] Hints hints_in(const Record* record) const;
  [[nodiscard]] bool means(const NamedMember& named, const ColumnClaim& claim, std::span<const ColumnClaim> all) const;
  [[nodiscard]] std::optional<ColumnType> named_type(const ColumnClaim& claim, std::span<const ColumnClaim> all,
                                                     const Hints& hints, const Record* record) const;
  void leave_out_excess(std::vector<const ColumnClaim*>& newcomers) const;
  void note_clash(const ColumnClaim& claim);

  const ManageSettings& settings_;
  const Table* table_ = nullptr;
  std::shared_ptr<Table> draft_;
  std::vector<Reservation> reservations_;
  std::vector<Problem> clashes_;
  std::string table_name_;
};

}  // namespace distributary
