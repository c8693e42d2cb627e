// How many records of each stream have reached a stage.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>

#include "engine/stage/ledger.h"
#include "engine/stage/record.h"

namespace distributary {

class CountLedger final : public Ledger {
  using Total = std::pair<const std::string, std::atomic<uint64_t>>;  // Of a stream.
  struct Entry;

 public:
  // One step's view of one stream.
  class Cursor {
   public:
    Cursor(const CountLedger& ledger, const std::string& stream) : ledger_(ledger), total_(ledger.total_of(stream)) {}

    // Call it once for each record.
    void count(const Record& record) {
      if (epoch_ != record.epoch) look_up(record);
      ++entry_->added;
    }
    // How many came before the record that was counted last. The chunk's result now rests on a guess.
    [[nodiscard]] uint64_t ordinal() const {
      entry_->relied_on = true;
      return entry_->assumed + entry_->added - 1;
    }

   private:
    void look_up(const Record& record);

    uint64_t epoch_ = 0;
    Entry* entry_ = nullptr;
    const CountLedger& ledger_;
    Total& total_;
  };

  bool settle(LedgerNotes& notes) override;
  [[nodiscard]] std::vector<std::pair<std::string, uint64_t>> counted(LedgerNotes& notes) const override;
  void count_skipped(LedgerNotes& notes, const std::string& stream, uint64_t records) const override;

 private:
  struct Entry {
    uint64_t assumed;  // At the start of the chunk.
    uint64_t added = 0;
    bool relied_on = false;
  };
  struct Page;

  Total& total_of(const std::string& stream) const;

  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, std::atomic<uint64_t>> totals_;
};

}  // namespace distributary
