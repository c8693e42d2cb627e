// Detects a value's type, and converts a value to a column's type where that loses nothing.
//
// Threads: one for each worker.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/arena.h"
#include "engine/base/buffer.h"
#include "engine/table/store.h"
#include "engine/table/table.h"
#include "engine/time/iso8601.h"
#include "stages/manage_schema/numbers.h"

namespace distributary {

class Converter {
 public:
  // Without a store, text is not checked, as JSON holds any.
  explicit Converter(TableStore* store) : store_(store) {}

  // `cell` is never null in these.
  [[nodiscard]] ColumnType detect(const Cell& cell);
  // Fills in the part of `value` that the type uses.
  [[gnu::always_inline]] Fit convert(const Cell& cell, const ColumnType& type, Value& value, Arena& scratch) {
    using Base = ColumnType::Base;
    if (cell.kind == Kind::string) {
      value.text = {cell.text + 1, cell.size - 2};
      if (type.base == Base::text && type.size == 0 && !cell.escaped) return Fit::exact;
    } else if (type.size == 64 && !is_container(cell.kind) &&
               read_short_number(cell, type.base == Base::number, value)) {
      if (type.base == Base::number || (type.base == Base::integer && cell.kind == Kind::integer)) return Fit::exact;
    }
    value.text = {};
    return convert_any(cell, type, value, scratch);
  }
  [[nodiscard]] std::string_view json_of(const Cell& cell, Arena& scratch);
  // Whether a text or jsonb column can hold all the strings in this JSON.
  [[nodiscard]] bool holds_strings(std::string_view json) const;

 private:
  Fit convert_any(const Cell& cell, const ColumnType& type, Value& value, Arena& scratch);
  Fit to_text(const Cell& cell, const ColumnType& type, Value& value, Arena& scratch);
  Fit to_time(const Cell& cell, const ColumnType& type, Value& value);
  Fit to_json(const Cell& cell, const ColumnType& type, Value& value, Arena& scratch);

  TableStore* store_;
  LastDate last_date_;
  std::string decoded_;
  Buffer json_;
};

}  // namespace distributary
