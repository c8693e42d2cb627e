#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/column_type.h"
#include "engine/table/store.h"

namespace distributary {

// Columns are named here as tables name them.
struct ManageSettings {
  std::optional<std::vector<std::string>> primary_key;
  std::string timestamp_column;
  std::map<std::string, ColumnType> column_types;
  size_t max_columns;
  bool freeze;
  bool widen;
  std::shared_ptr<TableStore> store = nullptr;

  // The column of a flattened member.
  [[nodiscard]] std::string column_name(std::string_view member) const;
  [[nodiscard]] ColumnType storable(const ColumnType& type) const;
  [[nodiscard]] bool names_ignore_case() const { return store && store->limits.names_ignore_case; }
  [[nodiscard]] bool is_loading() const { return store && store->is_open(); }
};

}  // namespace distributary
