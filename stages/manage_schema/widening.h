// The wider type that a column takes for a value that it cannot hold. No value that it has may change by that.
//
// Threads: any, at once.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "engine/table/table.h"
#include "stages/manage_schema/settings.h"

namespace distributary {

class Widening {
 public:
  explicit Widening(const ManageSettings& settings)
      : settings_(settings), has_bounded_decimals_(settings.has_bounded_decimals()) {}

  // Whether a value that the column has taken needs either of the next two.
  [[nodiscard]] bool concerns(const Column& column, const Cell& cell) const;
  // What must be noted of a value that the column holds, for a later widening.
  [[nodiscard]] Digits digits_to_note(const Column& column, const Cell& cell) const;
  // Whether a value that the column has taken calls for a wider type all the same.
  [[nodiscard]] static bool outgrows(const Column& column, const Cell& cell);

  // The caller has yet to see whether the result holds the value.
  [[nodiscard]] std::optional<Column> widen(const std::string& stream, const Table& table, uint32_t index,
                                            const Cell& cell, bool is_time) const;

 private:
  [[nodiscard]] Digits stored_digits(const std::string& stream, const std::string& column) const;

  const ManageSettings& settings_;
  bool has_bounded_decimals_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::string, std::string>, Digits> stored_digits_;
};

}  // namespace distributary
