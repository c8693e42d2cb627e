// The one definition that all of a stream's rows get, once they have all come.
#pragma once

#include <memory>

#include "engine/columnar/row_set.h"

namespace distributary {

class FinalTable final : public GrowingTable {
 public:
  // `last` is that of the last row. `declared` may have columns that no row has come for.
  FinalTable(const Table& last, const Table& declared) : table_(std::make_shared<Table>(last)) {
    if (!only_adds_columns(declared, last)) {
      for (uint32_t column = 0; column < declared.size(); ++column) find_or_add(declared[column]);
    }
    // Most readers want a column.
    if (table_->size() == 0) find_or_add({unmapped_column, ColumnType::of(ColumnType::Base::json)});
  }

  [[nodiscard]] const Table& table() const override { return *table_; }
  [[nodiscard]] TablePtr shared() const { return table_; }

  uint32_t find_or_add(const Column& column) override {
    const uint32_t known = table_->find(column.name);
    return known != Table::absent ? known : table_->add(column);
  }

 private:
  std::shared_ptr<Table> table_;
};

}  // namespace distributary
