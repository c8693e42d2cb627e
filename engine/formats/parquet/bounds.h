// The least and greatest of a column's values. Readers skip data by them, so one that is wrong loses rows.
#pragma once

#include <cstddef>
#include <string>

#include "engine/columnar/column_view.h"

namespace distributary {

struct ColumnBounds {
  size_t nulls = 0;
  bool has_values = false;
  bool has_non_finite = false;  // Then the bounds mean nothing.
  std::string least = {};       // As rows have them.
  std::string greatest = {};

  // Takes in the values, and leaves `nulls` to the caller.
  void widen(const ColumnType& type, const ColumnView& view, size_t rows);
  void merge(const ColumnType& type, const ColumnBounds& other);
};

}  // namespace distributary
