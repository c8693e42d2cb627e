#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/column_type.h"
#include "engine/table/store.h"

namespace distributary {

// Gives the name that one flatten makes of a dotted path.
using FlatNamer = std::function<std::string(const std::string&)>;

// Members are named here as the user named them.
struct ManageSettings {
  std::optional<std::vector<std::string>> primary_key;
  std::optional<std::string> timestamp_column;
  std::map<std::string, ColumnType> column_types;
  std::map<std::string, std::string> column_names;  // By the member's path, as in member_path.h.
  size_t max_columns;
  bool freeze;
  bool widen;
  std::shared_ptr<TableStore> store = nullptr;
  std::vector<FlatNamer> flat_namers = {};  // By the number of the flatten.

  // The column of a flattened member. It may depend on the destination, so the store must be open if it ever will be.
  [[nodiscard]] std::string column_name(std::string_view member) const;
  [[nodiscard]] ColumnType storable(const ColumnType& type) const;
  [[nodiscard]] bool has_bounded_decimals() const { return storable({ColumnType::Base::decimal}).size != 0; }
  [[nodiscard]] bool names_ignore_case() const { return store && store->limits.names_ignore_case; }
  [[nodiscard]] uint64_t hash_of_column(std::string_view name) const {
    return Table::hash_of_name(name, names_ignore_case());
  }
  [[nodiscard]] bool is_loading() const { return store && store->is_open(); }
  [[nodiscard]] std::string table_name(const std::string& stream) const {
    return store ? store->table_name(stream) : stream;
  }
};

}  // namespace distributary
