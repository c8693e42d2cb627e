// Gathers a record's `_unmapped_data`: the values that their columns cannot hold, or not exactly.
//
// Threads: one for each worker.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/stage/record.h"
#include "stages/manage_schema/converter.h"
#include "stages/manage_schema/table_editor.h"

namespace distributary {

class UnmappedValues {
 public:
  void clear() { entries_.clear(); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  // `column` need not exist. Its name must last as long as the record.
  void add(std::string_view column, const Cell& value) { entries_.push_back({column, &value}); }
  [[nodiscard]] bool has(const Cell* value) const { return std::ranges::count(entries_, value, &Entry::value) != 0; }
  [[nodiscard]] bool has(std::string_view column) const {
    return std::ranges::count(entries_, column, &Entry::column) != 0;
  }
  // Adds those that are not here already.
  void add_excess(const Table& table, const std::vector<Value>& excess, Arena& scratch);

  // Adds them to the record's values and counts them, or says why the record is bad.
  std::optional<Problem> store(Record& record, TableEditor& editor, Converter& converter);

 private:
  struct Entry {
    std::string_view column;
    const Cell* value;
  };

  std::vector<Entry> entries_;
  Buffer json_;
};

}  // namespace distributary
