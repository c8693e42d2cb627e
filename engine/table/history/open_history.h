// A destination's history for the length of a run, which other runs may add to meanwhile.
//
// Threads: any, while it holds lock().
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/table/history/history_log.h"
#include "engine/table/history/holdings.h"

namespace distributary {

class TableStore;

class OpenHistory {
 public:
  // With `only_looks`, what it would append stays in memory. It reads nothing yet.
  explicit OpenHistory(TableStore& the_store, bool only_looks = false) : store(the_store), only_looks_(only_looks) {}

  TableStore& store;

  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }
  // The first call reads it, and starts it from the tables' old marks if there is none.
  const History& known();
  // Any later ones are news to a plan.
  [[nodiscard]] size_t inputs_at_first() const { return inputs_at_first_; }
  // Calls `draft` again whenever another run has added to the history first. It may give nothing to append.
  void append(const std::function<std::optional<HistoryEntry>()>& draft);
  // Throws if the marks are of another history.
  [[nodiscard]] Holdings holdings_of(const std::string& stream, const StoredMarks& marks);

 private:
  void read_news();

  std::recursive_mutex mutex_;
  bool only_looks_;
  std::unique_ptr<HistoryLog> log_;
  History history_;
  size_t inputs_at_first_ = 0;
};

// Never zero.
[[nodiscard]] uint64_t new_load_id();

}  // namespace distributary
