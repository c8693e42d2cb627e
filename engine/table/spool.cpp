#include "engine/table/spool.h"

#include <fcntl.h>

#include <string>
#include <utility>

namespace distributary {

void Spool::put(std::span<const Change> changes, std::vector<Entry>& entries) {
  // A writer holds an entry whole, so none is large.
  constexpr size_t entry_bytes = size_t{4} << 20;
  for (auto first = changes.begin(), end = first; first != changes.end(); first = end) {
    for (size_t size = 0; end != changes.end() && size < entry_bytes; ++end)
      size += sizeof(Change) + end->bytes().size();
    entries.push_back(put_entry({first, end}));
  }
}

Spool::Entry Spool::put_entry(std::span<const Change> changes) {
  constexpr size_t block = size_t{256} << 10;
  if (!file_) file_ = temporary_file();
  gathered_.clear();
  gathered_.append({reinterpret_cast<const char*>(changes.data()), changes.size() * sizeof(Change)});
  Entry entry{size_, changes.size(), 0};
  for (const Change& change : changes) {
    gathered_.append(change.bytes());
    entry.bytes += change.bytes().size();
    if (gathered_.size() < block && &change != &changes.back()) continue;
    file_->write(gathered_.view());
    size_ += gathered_.size();
    gathered_.clear();
  }
  return entry;
}

Changes Spool::get(const Entry& entry) const {
  Changes changes{std::vector<Change>(entry.changes)};
  if (!file_) return changes;
  const size_t list_bytes =
      file_->read_at(entry.offset, reinterpret_cast<char*>(changes.list.data()), entry.changes * sizeof(Change));
  char* bytes = changes.bytes.emplace().reserve(entry.bytes);
  file_->read_at(entry.offset + list_bytes, bytes, entry.bytes);
  for (Change& change : changes.list) {
    change.data = bytes;
    bytes += change.bytes().size();
  }
  return changes;
}

}  // namespace distributary
