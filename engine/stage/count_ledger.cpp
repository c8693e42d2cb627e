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
  entry_ = &record.chunk->notes.page<Page>(&ledger_).entries.try_emplace(&total_, Entry{total_.second}).first->second;
}

bool CountLedger::settle(LedgerNotes& notes) {
  Page& page = notes.page<Page>(this);
  bool right = true;
  for (auto& [total, entry] : page.entries) {
    const uint64_t truth = total->second.load(std::memory_order_relaxed);
    right = right && (!entry.relied_on || entry.assumed == truth);
    entry.assumed = truth;
    total->second.store(truth + entry.added, std::memory_order_relaxed);
  }
  page.settled = true;
  return right;
}

std::vector<std::pair<std::string, uint64_t>> CountLedger::counted(LedgerNotes& notes) const {
  std::vector<std::pair<std::string, uint64_t>> counts;
  for (const auto& [total, entry] : notes.page<Page>(this).entries) counts.emplace_back(total->first, entry.added);
  return counts;
}

void CountLedger::count_skipped(LedgerNotes& notes, const std::string& stream, uint64_t records) const {
  Total& total = total_of(stream);
  notes.page<Page>(this).entries.try_emplace(&total, Entry{total.second}).first->second.added += records;
}

CountLedger::Total& CountLedger::total_of(const std::string& stream) const {
  const std::lock_guard lock(mutex_);
  return *totals_.try_emplace(stream).first;
}

}  // namespace distributary
