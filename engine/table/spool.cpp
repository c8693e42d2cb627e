#include "engine/table/spool.h"

#include <fcntl.h>

#include <cstdlib>
#include <string>

namespace distributary {

Spool::Entry Spool::put(const Changes& changes) {
  if (!file_) {
    const char* folder = secure_getenv("TMPDIR");
    const std::string path = folder != nullptr ? folder : "/tmp";
    file_.emplace(path, O_TMPFILE | O_RDWR, 0600, "a temporary file in " + path + " (set by TMPDIR)");
  }
  const Entry entry{size_, changes.list.size(), changes.bytes.size()};
  const std::string_view list(reinterpret_cast<const char*>(changes.list.data()), entry.changes * sizeof(Change));
  file_->write(list);
  file_->write(changes.bytes.view());
  size_ += list.size() + entry.bytes;
  return entry;
}

Changes Spool::get(const Entry& entry) const {
  Changes changes{std::vector<Change>(entry.changes), {}};
  if (!file_) return changes;
  const size_t list_bytes =
      file_->read_at(entry.offset, reinterpret_cast<char*>(changes.list.data()), entry.changes * sizeof(Change));
  char* bytes = changes.bytes.reserve(entry.bytes);
  changes.bytes.end_at(bytes + file_->read_at(entry.offset + list_bytes, bytes, entry.bytes));
  return changes;
}

}  // namespace distributary
