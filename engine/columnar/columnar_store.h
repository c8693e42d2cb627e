// What Delta tables and Arrow output share: the names and types of columns, and the rows of row_format.h.
#pragma once

#include "engine/base/names.h"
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

// For an output that stores nothing from run to run. It only tells manage_schema what columns can hold.
class FreshTables : public ColumnarStore {
 public:
  FreshTables() : ColumnarStore(0, 0) {}

  [[nodiscard]] std::string describe() const override { return "new tables"; }
  void open() override {}
  [[nodiscard]] bool is_open() const override { return false; }
  std::vector<KnownTable> survey() override { return {}; }
  [[nodiscard]] size_t writers_for(std::span<const size_t> /*table_bytes*/) const override { return 0; }
  [[nodiscard]] std::unique_ptr<TableWriter> writer() override { return nullptr; }
  [[nodiscard]] std::string table_name(const std::string& stream) const override {
    return distributary::table_name(stream);
  }
  [[nodiscard]] TablePtr find(const std::string& /*stream*/) override { return nullptr; }
};

}  // namespace distributary
