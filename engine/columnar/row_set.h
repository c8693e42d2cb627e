// Rows on their way into columns. Each was encoded for some version of the table; conform() fits them to the last.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/base/arena.h"
#include "engine/columnar/row_format.h"

namespace distributary {

// The table's column for each column that a row was encoded with.
using ColumnMap = std::vector<uint32_t>;

struct RowRef {
  const char* data;
  const ColumnMap* columns;  // Good once the set has been conformed.
  uint32_t size;
  bool is_deletion;

  [[nodiscard]] std::string_view bytes() const { return {data, size}; }
  [[nodiscard]] std::optional<std::string_view> find(uint32_t column) const {
    std::optional<std::string_view> found;
    for_each_value(bytes(), [&](uint32_t own, std::string_view value) {
      if ((*columns)[own] == column) found = value;
      return !found;
    });
    return found;
  }
};

// For a column that has widened, or that another load has made since with another type. Nothing if that would change
// the value.
[[nodiscard]] std::optional<std::string> converted(std::string_view bytes, const ColumnType& from,
                                                   const ColumnType& to);

// The table that rows are fitted to.
class GrowingTable {
 public:
  virtual ~GrowingTable() = default;

  [[nodiscard]] virtual const Table& table() const = 0;
  virtual uint32_t find_or_add(const Column& column) = 0;
  // Such a column cannot hold empty text.
  [[nodiscard]] virtual bool is_partition(uint32_t /*column*/) const { return false; }
};

class RowSet {
 public:
  std::vector<RowRef> rows;

  [[nodiscard]] size_t bytes() const { return bytes_; }
  // The row's bytes must be kept alive by hold(), or come from copy().
  void add(const TablePtr& table, std::string_view row, bool is_deletion = false) {
    if (table.get() != last_table_) [[unlikely]]
      meet(table);
    rows.push_back({row.data(), last_columns_, static_cast<uint32_t>(row.size()), is_deletion});
    bytes_ += row.size() + sizeof(RowRef);
  }
  void hold(std::shared_ptr<const void> owner) { held_.push_back(std::move(owner)); }
  std::string_view copy(std::string_view row) { return copies_.copy(row); }

  // A value that its column cannot hold moves to `_unmapped_data`, which this adds to the table if need be.
  void conform(GrowingTable& definition);
  // For a conformed row that has none in this column.
  void add_value(RowRef& row, const Table& table, uint32_t column, std::string_view bytes);

 private:
  struct Version {
    TablePtr table;
    ColumnMap columns;
  };

  void replace(RowRef& row, std::string_view bytes, const Table& table);
  void meet(const TablePtr& table);
  void convert(RowRef& row, const Table& from, GrowingTable& definition);

  size_t bytes_ = 0;
  std::unordered_map<const Table*, Version> versions_;
  const Table* last_table_ = nullptr;
  const ColumnMap* last_columns_ = nullptr;
  std::unique_ptr<ColumnMap> same_columns_ = std::make_unique<ColumnMap>();  // For converted rows.
  std::vector<std::shared_ptr<const void>> held_;
  Arena copies_;
};

}  // namespace distributary
