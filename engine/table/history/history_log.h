// The entries of a history, in a HistoryStore.
//
// Blob N ends with entry N. Every 16th also holds the 15 entries before it, every 256th the 255, and so on. So a few
// dozen blobs hold a history of any length, and nothing is ever listed, replaced or deleted.
//
// A blob is the line `distributary history FORMAT`, and then a zstd frame of its packed entries.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "distributary/error.h"
#include "engine/table/history/entry.h"
#include "engine/table/history/history_store.h"

namespace distributary {

class HistoryLog {
 public:
  explicit HistoryLog(std::unique_ptr<HistoryStore> store) : store_(std::move(store)) {}

  [[nodiscard]] std::string where() const { return store_->where(); }
  [[nodiscard]] bool is_empty() const { return length_ == 0; }
  // Those that it has neither given nor appended yet.
  [[nodiscard]] std::vector<HistoryEntry> read_news();
  // False if there is news, which must be read first.
  [[nodiscard]] bool append(const HistoryEntry& entry);
  [[nodiscard]] Error damaged() const;

 private:
  // Empty if there is no such blob.
  [[nodiscard]] std::vector<std::string> entries_in(uint64_t blob);

  std::unique_ptr<HistoryStore> store_;
  uint64_t length_ = 0;
};

}  // namespace distributary
