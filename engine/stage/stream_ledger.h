// Ledgers for what each stream has one of and seldom changes, such as its SCHEMA.
//
// Where nothing changes, a stream costs each chunk one comparison, and settling costs nothing.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/stage/ledger.h"
#include "engine/stage/record.h"

namespace distributary {

template <class Value>
class StreamLedger : public Ledger {
  struct Slot;
  struct Page;

 public:
  using Ptr = std::shared_ptr<const Value>;  // Null until it is first set.

  // One step's view of one stream.
  class Cursor {
   public:
    Cursor(const StreamLedger& ledger, const std::string& stream) : ledger_(ledger), slot_(ledger.slot_of(stream)) {}

    // The value at this record.
    const Ptr& get(const Record& record) {
      if (epoch_ != record.epoch || writes_ != page_->writes) look_up(record);
      return value_;
    }

    // Whether this pass over the chunk has set that value. Unlike get(), it makes no guess.
    [[nodiscard]] bool has_set(const Record& record, const Ptr& value) const {
      const Page& page = ledger_.page_of(record.chunk->notes);
      const auto own = page.own.find(&slot_);
      return own != page.own.end() && own->second == value;
    }

    void set(const Record& record, Ptr value) {
      epoch_ = record.epoch;
      page_ = &ledger_.page_of(record.chunk->notes);
      page_->own[&slot_] = value_ = std::move(value);
      version_ = unsettled;
      writes_ = ++page_->writes;
    }

   private:
    static constexpr uint64_t unsettled = UINT64_MAX;

    void look_up(const Record& record) {
      epoch_ = record.epoch;
      page_ = &ledger_.page_of(record.chunk->notes);
      writes_ = page_->writes;
      if (const auto own = writes_ == 0 ? page_->own.end() : page_->own.find(&slot_); own != page_->own.end()) {
        value_ = own->second;
        version_ = unsettled;
      } else if (page_->settled_at) {
        value_ = ledger_.value_at(page_->settled_at.get(), slot_);
        version_ = unsettled;
      } else {
        const uint64_t now = ledger_.version_;
        if (page_->reads.empty()) page_->first_read_at = now;
        // With thousands of streams, looking at the slot costs a cache miss.
        if (version_ == unsettled || (std::exchange(checked_at_, now) != now && version_ != slot_.version)) {
          const std::lock_guard lock(ledger_.mutex_);
          value_ = slot_.value;
          version_ = slot_.version;
        }
        page_->reads.emplace_back(&slot_, version_);
      }
    }

    uint64_t epoch_ = 0;
    uint64_t writes_ = 0;
    uint64_t version_ = 0;     // Of the slot, when it held value_.
    uint64_t checked_at_ = 0;  // The ledger's version when version_ was last known to be the slot's.
    Page* page_ = nullptr;
    Ptr value_;
    const StreamLedger& ledger_;
    Slot& slot_;
  };

  bool settle(LedgerNotes& notes) final {
    const bool right = !guessed_wrong(notes);
    Page& page = page_of(notes);
    const std::lock_guard lock(mutex_);
    page.settled_at = latest_;
    for (const auto& [slot, value] : page.own) {
      if (slot->value && same(*slot->value, *value)) continue;
      latest_->replaced.emplace(slot, std::exchange(slot->value, value));
      slot->version = version_ + 1;
    }
    if (latest_->replaced.empty()) return right;
    ++version_;
    latest_->next = std::make_shared<Moment>();
    latest_ = latest_->next;
    return right;
  }

  // Once the run has ended.
  [[nodiscard]] std::vector<Ptr> values() const {
    std::vector<Ptr> values;
    for (const auto& [stream, slot] : slots_) {
      if (slot.value) values.push_back(slot.value);
    }
    return values;
  }

 protected:
  [[nodiscard]] bool guessed_wrong(LedgerNotes& notes) const {
    const Page& page = page_of(notes);
    return page.first_read_at != version_ &&
           std::ranges::any_of(page.reads, [](const auto& read) { return read.first->version != read.second; });
  }

 private:
  struct Slot {
    std::atomic<uint64_t> version = 0;
    Ptr value;
  };

  // A chunk may be processed again after later ones have settled, so what they replaced lives as long as it does.
  struct Moment {
    std::unordered_map<const Slot*, Ptr> replaced;
    std::shared_ptr<Moment> next;
  };

  struct Page final : LedgerNotes::Page {
    std::vector<std::pair<const Slot*, uint64_t>> reads;
    uint64_t first_read_at = 0;
    std::unordered_map<Slot*, Ptr> own;
    uint64_t writes = 0;
    std::shared_ptr<Moment> settled_at;

    void restart() override {
      reads.clear();
      own.clear();
      writes = 0;
    }
  };

  // Whether a chunk that guessed the one is right for the other.
  [[nodiscard]] virtual bool same(const Value& /*left*/, const Value& /*right*/) const { return false; }

  Page& page_of(LedgerNotes& notes) const { return notes.page<Page>(this); }

  Slot& slot_of(const std::string& stream) const {
    const std::lock_guard lock(mutex_);
    return slots_[stream];
  }

  Ptr value_at(const Moment* moment, const Slot& slot) const {
    const std::lock_guard lock(mutex_);
    for (; moment != nullptr; moment = moment->next.get()) {
      if (const auto earlier = moment->replaced.find(&slot); earlier != moment->replaced.end()) return earlier->second;
    }
    return slot.value;
  }

  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, Slot> slots_;
  std::atomic<uint64_t> version_ = 0;
  std::shared_ptr<Moment> latest_ = std::make_shared<Moment>();
};

// For what records build up, such as an inferred schema. What a chunk adds depends on what was there, so one that
// guessed wrong is processed again before it is settled.
template <class Value>
class GrowthLedger final : public StreamLedger<Value> {
 public:
  [[nodiscard]] bool must_redo_first(LedgerNotes& notes) const override { return this->guessed_wrong(notes); }
};

}  // namespace distributary
