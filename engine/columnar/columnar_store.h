// What Delta tables and Arrow output share: the names and types of columns, and the rows of row_format.h.
#pragma once

#include "engine/table/store.h"

namespace distributary {

class ColumnarStore : public TableStore {
 public:
  // Rows that wait for a TableWriter may take 60% of `memory`.
  ColumnarStore(size_t memory, size_t tables_in_transaction);

  [[nodiscard]] std::string column_name(std::string name) const override;
  [[nodiscard]] ColumnType nearest_type(const ColumnType& wanted) const final;
  [[nodiscard]] std::optional<std::string_view> convert(const ColumnType& /*type*/, const Cell& /*cell*/,
                                                        Arena& /*scratch*/) final {
    return std::nullopt;
  }
  [[nodiscard]] std::vector<Value> take_excess(const Table& /*table*/, std::vector<Value>& /*values*/) const final {
    return {};
  }
  void encode(const RowLayout& layout, std::span<const Value> values, Buffer& out) const final;
};

}  // namespace distributary
