#include "engine/stage/misfits.h"

#include <fmt/format.h>

#include "engine/base/hash.h"
#include "engine/json/strings.h"

namespace distributary {

void Misfits::count(const Misfit& misfit, uint32_t line) {
  // Values without a column may have endless names, so they count as one.
  const std::string_view column = misfit.type.empty() ? "" : misfit.column;
  const auto [index, is_new] = indexes_.try_emplace(hash_of(misfit.table) + 3 * hash_of(column), counts_.size());
  if (is_new) {
    counts_.push_back({std::string(misfit.table), std::string(misfit.column), std::string(misfit.type),
                       std::string(misfit.kind), 0, line});
  }
  ++counts_[index->second].values;
}

Problem Misfits::Count::warning() const {
  if (type.empty()) {
    return {fmt::format("the table {} has no room for {} or other new columns; their values are kept in _unmapped_data",
                        quote(table), quote(column)),
            "raise manage_schema's max_columns, or turn freeze off; column_types can keep an object whole, as json"};
  }
  return {
      fmt::format("the column {} of table {} is of type {}, which cannot hold this {}; it is kept in _unmapped_data",
                  quote(column), quote(table), type, kind),
      "manage_schema's column_types sets the type of a new column"};
}

}  // namespace distributary
