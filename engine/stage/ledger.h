// Ledgers settle what depends on all earlier input, such as the SCHEMA in force, without making workers wait.
//
// A worker guesses that nothing has changed since the last chunk that was settled, and notes what it assumed and what
// its own chunk changed. settle() then sees those notes in input order. If a guess was wrong, it writes in the truth,
// and the chunk is processed again, in parallel with the rest. Ledgers are settled in pipeline order, so what a chunk
// changes in one may depend on earlier ledgers, but must be recoverable from a wrong guess in its own. A ledger that
// cannot promise that has a wrong chunk processed again before it is settled, which holds up the chunks after it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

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
    std::unique_ptr<Page>& page = pages_[ledger];
    if (!page) page = std::make_unique<OwnPage>();
    return static_cast<OwnPage&>(*page);
  }
  // Before each pass over the chunk: keeps what is settled and forgets the rest.
  void restart() {
    for (auto& [ledger, page] : pages_) page->restart();
  }
  void clear() { pages_.clear(); }

 private:
  std::map<const Ledger*, std::unique_ptr<Page>> pages_;
};

class Ledger {
 public:
  virtual ~Ledger() = default;
  // Both are called serially, in input order.
  [[nodiscard]] virtual bool must_redo_first(LedgerNotes& /*notes*/) const { return false; }
  // Returns whether the chunk's guesses were right.
  virtual bool settle(LedgerNotes& notes) = 0;
};

// A ledger with one Value for each stream, which starts as Value{}.
template <class Value>
class StreamLedger : public Ledger {
 public:
  struct Entry {
    Value assumed{};  // At the start of the chunk.
    Value current{};  // The worker's to change.
    bool relied_on = false;
    bool replaced = false;
  };

  // The entry stays where it is until the next pass over the chunk.
  Entry& entry(LedgerNotes& notes, const std::string& stream) const {
    const auto [found, is_new] = page_of(notes).entries.try_emplace(stream);
    if (is_new) {
      const std::lock_guard lock(mutex_);
      if (const auto known = settled_.find(stream); known != settled_.end())
        found->second = {known->second, known->second};
    }
    return found->second;
  }

  bool settle(LedgerNotes& notes) final {
    Page& page = page_of(notes);
    bool right = true;
    for (auto& [stream, entry] : page.entries) {
      // Nothing else changes settled_, so the usual stream, which has not changed, need not keep workers waiting.
      const auto known = settled_.find(stream);
      if (known != settled_.end() && entry.assumed == known->second && entry.current == entry.assumed) continue;
      const std::lock_guard lock(mutex_);
      Value& truth = settled_[stream];
      right = right && guessed_right(entry, truth);
      Value next = advance(truth, entry);
      entry.assumed = std::exchange(truth, std::move(next));
    }
    page.settled = true;
    return right;
  }

 private:
  struct Page final : LedgerNotes::Page {
    std::unordered_map<std::string, Entry> entries;
    bool settled = false;

    void restart() override {
      if (!settled) entries.clear();
      for (auto& [stream, entry] : entries) entry = {entry.assumed, entry.assumed};
    }
  };

  [[nodiscard]] virtual bool guessed_right(const Entry& entry, const Value& truth) const = 0;
  // The value after the chunk, given the true value before it.
  [[nodiscard]] virtual Value advance(const Value& truth, const Entry& entry) const = 0;

  Page& page_of(LedgerNotes& notes) const { return notes.page<Page>(this); }

  mutable std::mutex mutex_;
  std::unordered_map<std::string, Value> settled_;
};

// How many records of each stream have reached a stage.
class CountLedger final : public StreamLedger<uint64_t> {
  [[nodiscard]] bool guessed_right(const Entry& entry, const uint64_t& truth) const override {
    return !entry.relied_on || entry.assumed == truth;
  }
  [[nodiscard]] uint64_t advance(const uint64_t& truth, const Entry& entry) const override {
    return truth + (entry.current - entry.assumed);
  }
};

}  // namespace distributary
