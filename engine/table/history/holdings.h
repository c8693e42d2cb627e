// What one table holds, as the history explains its mark.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "engine/table/history/coverage.h"
#include "engine/table/history/history.h"
#include "engine/table/history/table_mark.h"

namespace distributary {

class Holdings {
 public:
  // The mark must fit the history.
  Holdings(const History& history, const std::string& stream, TableMark mark);
  [[nodiscard]] static bool fits(const History& history, const TableMark& mark);

  [[nodiscard]] const TableMark& mark() const { return mark_; }
  [[nodiscard]] bool has(const KnownSegment& segment) const { return feeds(segment) && mark_.has(segment.number); }
  // The segments that feed it and that it does not have. Others may have brought it the same rows.
  [[nodiscard]] NumberSet owed() const;
  // What it has of that part of the input. What `stages` read, and found nothing in for this table, counts too.
  [[nodiscard]] Coverage coverage(const KnownInput& input, Range range, std::optional<uint64_t> stages = {});

  void add(const NumberSet& segments);
  void forget(const NumberSet& segments);

 private:
  [[nodiscard]] bool feeds(const KnownSegment& segment) const { return table_ && segment.tables.contains(*table_); }
  [[nodiscard]] bool had_part_of(const KnownInput& input, uint64_t load);
  void set_missing(const NumberSet& segments);

  const History& history_;
  std::optional<uint32_t> table_;
  TableMark mark_;
  std::map<InputId, std::set<uint64_t>> loads_had_;
};

}  // namespace distributary
