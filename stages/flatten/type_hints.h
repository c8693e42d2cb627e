// Jitsu's type hints: `"__sql_type_x": T` types the member x beside it, and `"__sql_type": T` the object around it.
//
// They are taken out of a record before it is flattened, and put back at its top under their columns' names.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/json/row.h"
#include "stages/flatten/flat_names.h"

namespace distributary {

class TypeHints {
 public:
  TypeHints(const FlatNames& names, FieldTable& fields, Field* columns)
      : names_(names), fields_(fields), columns_(columns) {}

  void take_from(Row& row) {
    hints_.clear();
    if (fields_seen_ != fields_.size()) look_at_new_fields();
    if (any_field_is_hint_) [[unlikely]]
      take_all(row);
  }
  [[nodiscard]] bool any() const { return !hints_.empty(); }
  // A hinted object stays whole.
  [[nodiscard]] bool is_hinted(const Field* column) const;
  void put_back(Row& flat_row) const;

 private:
  struct Hint {
    const Field* column;
    Cell type;
  };

  void look_at_new_fields();
  void take_all(Row& row);
  Cell* take_within(Cell* in, Cell* out);

  const FlatNames& names_;
  FieldTable& fields_;
  Field* columns_;
  size_t fields_seen_ = 0;
  bool any_field_is_hint_ = false;
  std::vector<Hint> hints_;
};

}  // namespace distributary
