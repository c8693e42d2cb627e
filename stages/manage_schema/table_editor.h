// The rules by which a table grows. The table is copied at the first change, so that a rejected record leaves no trace.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/stage/record.h"
#include "engine/table/table.h"
#include "stages/manage_schema/json_schema.h"
#include "stages/manage_schema/settings.h"

namespace distributary {

class TableEditor {
 public:
  TableEditor(const ManageSettings& settings, const Declared& declared, const std::string& stream)
      : settings_(settings), declared_(declared), stream_(stream) {}

  // The table before the stream's first record: the stored one, or an empty one.
  [[nodiscard]] TablePtr first_table() const;

  void start(const Table& table) {
    table_ = &table;
    draft_.reset();
  }
  [[nodiscard]] const Table& table() const { return *table_; }
  // Null if nothing has changed since start().
  [[nodiscard]] TablePtr changed() const { return draft_; }

  // Settles the key, and adds the declared columns. `record` is the one at hand, if any, for its hints.
  void follow_schema(const Record* record, bool is_bare);
  // Returns Table::absent if the table is frozen or full. `type` stands unless the user or a hint names another.
  uint32_t add(const std::string& name, const ColumnType& type, const Record* record);
  // For `_unmapped_data` and the version, which a table always takes.
  uint32_t find_or_add_own(const char* name, ColumnType::Base base, const Record& record);
  [[nodiscard]] bool may_widen(uint32_t column) const;
  void widen(uint32_t column);

 private:
  Table& edit();
  [[nodiscard]] std::vector<std::string> choose_key(const Record* record, bool is_bare) const;
  [[nodiscard]] std::vector<std::string> default_key(const Record* record, bool is_bare) const;
  [[nodiscard]] std::optional<ColumnType> hinted_type(const std::string& name, const Record& record) const;
  [[nodiscard]] bool has_room_for(const std::string& name) const;

  const ManageSettings& settings_;
  const Declared& declared_;
  const std::string& stream_;
  const Table* table_ = nullptr;
  std::shared_ptr<Table> draft_;
};

}  // namespace distributary
