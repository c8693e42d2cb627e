// The rows of a stretch of the input, gathered chunk by chunk and then sorted into groups that each become a batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/base/large_pages.h"
#include "engine/columnar/row_set.h"
#include "engine/table/encoded_rows.h"

namespace distributary::arrow_output {

class Window {
 public:
  // Rows of one stream, among which the table gained columns but changed none.
  struct Group {
    TablePtr table;  // The last version.
    uint32_t stream_id;
    size_t row_weight;  // What a row takes in the columns even if it is all null.
    size_t rows = 0;
    size_t weight = 0;
    size_t end = 0;  // Of its rows, once they are sorted.
  };

  // Weights are about the bytes that the rows will take as columns, which for sparse rows is more than they take now.
  static constexpr size_t most_weight = size_t{48} << 20;

  // Takes rows from `first` on, until it is full. Returns the first that it left.
  size_t add(const Chunk& chunk, size_t first);
  [[nodiscard]] size_t weight() const { return weight_ + states.size(); }
  // Whether its groups are, on average, large enough.
  [[nodiscard]] bool is_worth_building() const;

  void sort();
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
  [[nodiscard]] std::span<const RowRef> rows_of(const Group& group) const {
    return std::span(sorted_).subspan(group.end - group.rows, group.rows);
  }

  void clear();

  std::string states;  // The values of those that follow its rows, one on each line.

 private:
  struct Entry {
    const char* data;
    uint32_t size;
    uint32_t group;
  };

  struct OpenGroup {
    uint64_t fingerprint = 0;  // Of the table.
    uint32_t index = UINT32_MAX;
  };

  void open_group(OpenGroup& open, const EncodedRows::Row& row);

  LargePages bytes_;
  std::vector<Entry> entries_;
  std::vector<RowRef> sorted_;
  std::vector<Group> groups_;
  std::vector<OpenGroup> open_;  // By stream.
  ColumnMap same_columns_;
  size_t weight_ = 0;
};

}  // namespace distributary::arrow_output
