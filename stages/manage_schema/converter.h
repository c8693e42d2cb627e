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
#include "stages/manage_schema/settings.h"

namespace distributary {

// The commonest types of column, whose commonest values need no general conversion.
enum class Shortcut : uint8_t { none, text, integer, number, boolean };

// Returns whether it has filled in the part of `value` that the type uses, exactly.
[[gnu::always_inline]] inline bool take_shortcut(Shortcut shortcut, const Cell& cell, Value& value) {
  if (shortcut == Shortcut::text) {
    if (cell.kind != Kind::string || cell.escaped) return false;
    value.text = {cell.text + 1, cell.size - 2};
    return true;
  }
  if (shortcut == Shortcut::integer) return read_short_integer(cell, value.integer);
  if (shortcut == Shortcut::number) return read_short_number(cell, value.number);
  if (shortcut != Shortcut::boolean || cell.kind != Kind::boolean) return false;
  value.integer = cell.text[0] == 't' ? 1 : 0;
  return true;
}

class Converter {
 public:
  // Without a store, text is not checked, as JSON holds any.
  explicit Converter(const ManageSettings& settings)
      : settings_(settings),
        store_(settings.store.get()),
        restricts_text_(store_ != nullptr && store_->restricts_text()) {}

  [[nodiscard]] Shortcut shortcut_for(const ColumnType& type) const {
    using Base = ColumnType::Base;
    return type.base == Base::text && type.size == 0 && !restricts_text_ ? Shortcut::text
           : type.base == Base::integer && type.size == 64               ? Shortcut::integer
           : type.base == Base::number && type.size == 64                ? Shortcut::number
           : type.base == Base::boolean                                  ? Shortcut::boolean
                                                                         : Shortcut::none;
  }
  [[nodiscard]] bool holds_text(std::string_view text) const { return !restricts_text_ || store_->holds_text(text); }

  // `cell` is never null in these.
  [[nodiscard]] ColumnType detect(const Cell& cell);
  // Whether a timestamp column would take it.
  [[nodiscard]] bool is_time(const Cell& cell);
  // Fills in the part of `value` that the column's type uses.
  Fit convert(const Cell& cell, const Column& column, Value& value, Arena& scratch) {
    value.text = {};
    return take_shortcut(shortcut_for(column.type), cell, value) ? Fit::exact
                                                                 : convert_any(cell, column, value, scratch);
  }
  // The same, when the shortcut has been tried.
  Fit convert_any(const Cell& cell, const Column& column, Value& value, Arena& scratch);

 private:
  [[nodiscard]] ColumnType type_of_large(std::string_view integer) const;
  [[nodiscard]] std::string_view json_of(const Cell& cell, Arena& scratch);
  // Whether a text or jsonb column can hold all the strings in this JSON, once they are decoded.
  [[nodiscard]] bool holds_strings(std::string_view json) const;
  Fit to_text(const Cell& cell, const ColumnType& type, Value& value, Arena& scratch);
  Fit to_time(const Cell& cell, const ColumnType& type, Value& value);
  Fit to_json(const Cell& cell, const ColumnType& type, Value& value, Arena& scratch);

  const ManageSettings& settings_;
  TableStore* store_;
  bool restricts_text_;
  LastDate last_date_;
  std::string decoded_;
  Buffer json_;
};

}  // namespace distributary
