// Jitsu's type hints: `"__sql_type_x": T` types the member x beside it, and `"__sql_type": T` the object around it.
//
// They are taken out of a record before it is flattened, and put back at its top under their columns' names.
#pragma once

#include <vector>

#include "engine/json/moved_fields.h"
#include "engine/json/row.h"
#include "stages/flatten/flat_names.h"

namespace distributary {

class TypeHints {
 public:
  TypeHints(const FlatNames& names, FieldTable& fields, MovedFields& columns)
      : names_(names), fields_(fields), columns_(columns) {}

  void take_from(Row& row) {
    hints_.clear();
    if (sentry_.has_met(fields_, is_hint)) [[unlikely]]
      take_all(row);
  }
  [[nodiscard]] bool any() const { return !hints_.empty(); }
  // A hinted object stays whole.
  [[nodiscard]] bool is_hinted(const Field* first_of_name) const;
  void put_back(Row& flat_row) const {
    for (const Hint& hint : hints_) flat_row.add_member() = hint.type;
  }

 private:
  struct Hint {
    const Field* column;
    Cell type;
  };

  static bool is_hint(const Field& field);
  void take_all(Row& row);
  Cell* take_within(Cell* in, Cell* out);

  const FlatNames& names_;
  FieldTable& fields_;
  MovedFields& columns_;
  FieldSentry sentry_;
  std::vector<Hint> hints_;
};

}  // namespace distributary
