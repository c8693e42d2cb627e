#include "stages/arrow_output/window.h"

#include <algorithm>
#include <utility>

#include "stages/arrow_output/record_batch.h"

namespace distributary::arrow_output {
namespace {

// A group is built within the cache, and its text stays far below the 2 GB that offsets can reach.
constexpr size_t full_group = size_t{4} << 20;
constexpr size_t worthwhile_group = size_t{512} << 10;
constexpr size_t weight_of_column = 64;

size_t row_weight_of(const Table& table) {
  size_t weight = sizeof(RowRef);
  for (uint32_t column = 0; column < table.size(); ++column)
    weight += std::max(width_of(table[column].type), sizeof(int32_t));
  return weight;
}

}  // namespace

size_t Window::add(const Chunk& chunk, size_t first) {
  const auto& encoded = static_cast<const EncodedRows&>(*chunk.encoded);
  size_t skipped = 0;
  for (const EncodedRows::Row& row : std::span(encoded.rows).first(first)) skipped += row.size;
  const char* next = bytes_.copy(encoded.bytes.view().substr(skipped));
  size_t taken = first;
  for (; taken < encoded.rows.size() && weight_ < most_weight; ++taken) {
    const EncodedRows::Row& row = encoded.rows[taken];
    const char* data = std::exchange(next, next + row.size);
    weight_ += row.size;
    if (row.stream_id >= open_.size()) [[unlikely]]
      open_.resize(row.stream_id + size_t{1});
    OpenGroup& open = open_[row.stream_id];
    if (open.index == UINT32_MAX || open.fingerprint != row.layout->fingerprint) [[unlikely]]
      open_group(open, row);
    entries_.push_back({data, row.size, open.index});
    Group& group = groups_[open.index];
    ++group.rows;
    group.weight += row.size + group.row_weight;
    weight_ += group.row_weight;
    if (group.weight >= full_group) [[unlikely]]
      open = {};
  }
  return taken;
}

void Window::open_group(OpenGroup& open, const EncodedRows::Row& row) {
  const TablePtr& table = row.layout->table;
  const size_t row_weight = row_weight_of(*table);
  while (same_columns_.size() < table->size()) same_columns_.push_back(static_cast<uint32_t>(same_columns_.size()));
  open.fingerprint = row.layout->fingerprint;
  if (open.index != UINT32_MAX && only_adds_columns(*groups_[open.index].table, *table)) {
    Group& group = groups_[open.index];
    if (const size_t added = group.rows * (row_weight - group.row_weight); group.weight + added < full_group) {
      group.table = table;
      group.row_weight = row_weight;
      group.weight += added;
      weight_ += added;
      return;
    }
  }
  open.index = static_cast<uint32_t>(groups_.size());
  groups_.push_back({table, row.stream_id, row_weight});
  weight_ += weight_of_column * table->size();
}

bool Window::is_worth_building() const {
  return weight() >= std::min(most_weight, std::max(full_group * 15 / 16, groups_.size() * worthwhile_group));
}

void Window::sort() {
  size_t start = 0;
  for (Group& group : groups_) group.end = std::exchange(start, start + group.rows);
  sorted_.resize(std::max(sorted_.size(), entries_.size()));
  for (const Entry& entry : entries_)
    sorted_[groups_[entry.group].end++] = {entry.data, &same_columns_, entry.size, false};
}

void Window::clear() {
  for (const Group& group : groups_) open_[group.stream_id] = {};
  groups_.clear();
  entries_.clear();
  states.clear();
  bytes_.rewind();
  weight_ = 0;
}

}  // namespace distributary::arrow_output
