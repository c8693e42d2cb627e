// A data file's `stats`. Readers skip files by them, so a bound that is wrong loses rows.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/columnar/column_view.h"
#include "engine/table/table.h"

namespace distributary::delta {

class Statistics {
 public:
  // A column is null where it needs none.
  explicit Statistics(const std::vector<const Column*>& columns);

  void add(const RowGroup& group);
  [[nodiscard]] std::string json() const;

  // The least and greatest value, as a row has them.
  struct Bounds {
    const Column* column;
    size_t nulls = 0;
    std::string least = {};
    std::string greatest = {};
    bool has_values = false;
    bool has_non_finite = false;
  };

 private:
  size_t rows_ = 0;
  std::vector<Bounds> bounds_;
};

}  // namespace distributary::delta
