// Keeps changes in a temporary file, while there are too many for memory and too few for each table to be worth a
// commit, or while `replace` waits for the end of its input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/io/file.h"
#include "engine/table/changes.h"

namespace distributary {

class Spool {
 public:
  struct Entry {
    uint64_t offset;
    size_t changes;
    size_t bytes;
  };

  // The layouts that the changes point at must outlive the spool.
  void put(std::span<const Change> changes, std::vector<Entry>& entries);
  // Threads: any, once all is put.
  [[nodiscard]] Changes get(const Entry& entry) const;

 private:
  Entry put_entry(std::span<const Change> changes);

  std::optional<File> file_;
  Buffer gathered_;
  uint64_t size_ = 0;
};

}  // namespace distributary
