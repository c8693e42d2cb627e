// Ledgers settle what depends on all earlier input, such as the SCHEMA in force, without making workers wait.
//
// A worker guesses that nothing has changed since the last chunk that was settled, and notes what it assumed and what
// its own chunk changed. settle() then sees those notes in input order. If a guess was wrong, it writes in the truth,
// and the chunk is processed again, in parallel with the rest. Ledgers are settled in pipeline order, so what a chunk
// changes in one may depend on earlier ledgers, but must be recoverable from a wrong guess in its own. A ledger that
// cannot promise that has a wrong chunk processed again before it is settled, which holds up the chunks after it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace distributary {

class Ledger;

class LedgerNotes {
 public:
  class Page {
   public:
    virtual ~Page() = default;
    virtual void restart() = 0;
  };

  template <class OwnPage>
  OwnPage& page(const Ledger* ledger) {
    for (const auto& [owner, page] : pages_) {
      if (owner == ledger) return static_cast<OwnPage&>(*page);
    }
    return static_cast<OwnPage&>(*pages_.emplace_back(ledger, std::make_unique<OwnPage>()).second);
  }
  // Before each pass over the chunk: keeps what is settled and forgets the rest.
  void restart() {
    for (auto& [ledger, page] : pages_) page->restart();
  }
  void clear() { pages_.clear(); }

 private:
  std::vector<std::pair<const Ledger*, std::unique_ptr<Page>>> pages_;
};

class Ledger {
 public:
  virtual ~Ledger() = default;
  // Both are called serially, in input order.
  [[nodiscard]] virtual bool must_redo_first(LedgerNotes& /*notes*/) const { return false; }
  // Returns whether the chunk's guesses were right.
  virtual bool settle(LedgerNotes& notes) = 0;

  // For a ledger that counts records, on the chunk's worker: those of each stream, and those that it stands in for.
  [[nodiscard]] virtual std::vector<std::pair<std::string, uint64_t>> counted(LedgerNotes& /*notes*/) const {
    return {};
  }
  virtual void count_skipped(LedgerNotes& /*notes*/, const std::string& /*stream*/, uint64_t /*records*/) const {}
};

}  // namespace distributary
