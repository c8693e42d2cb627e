#include "engine/stage/count_ledger.h"

#include <memory_resource>

namespace distributary {

struct CountLedger::Page final : LedgerNotes::Page {
  std::pmr::monotonic_buffer_resource memory;  // A chunk may have a thousand streams.
  std::pmr::unordered_map<Total*, Entry> entries{&memory};
  bool settled = false;

  void restart() override {
    if (!settled) entries.clear();
    for (auto& [total, entry] : entries) entry = {entry.assumed};
  }
};

void CountLedger::Cursor::look_up(const Record& record) {
  epoch_ = record.epoch;
  entry_ = &record.chunk->notes.page<Page>(&ledger_).entries.try_emplace(&total_, Entry{total_}).first->second;
}

bool CountLedger::settle(LedgerNotes& notes) {
  Page& page = notes.page<Page>(this);
  bool right = true;
  for (auto& [total, entry] : page.entries) {
    const uint64_t truth = total->load(std::memory_order_relaxed);
    right = right && (!entry.relied_on || entry.assumed == truth);
    entry.assumed = truth;
    total->store(truth + entry.added, std::memory_order_relaxed);
  }
  page.settled = true;
  return right;
}

CountLedger::Total& CountLedger::total_of(const std::string& stream) const {
  const std::lock_guard lock(mutex_);
  return totals_[stream];
}

}  // namespace distributary
