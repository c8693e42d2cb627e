// Follows the input's syncs, to tell which have finished. A sync is a stream's messages of one version. Taps do not say
// that one has finished, so this goes by the signs that docs/tables.md lists.
//
// Threads: the emitter's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/stage/trace.h"
#include "engine/table/changes.h"
#include "engine/table/notes.h"

namespace distributary {

// The Meltano SDK writes a STATE after this many records, whether or not more are to come.
inline constexpr uint64_t records_between_states = 10'000;

// The SDK's versions are epoch seconds, where older taps count milliseconds.
constexpr bool may_be_from_sdk(int64_t version) { return nanos_in_unit_of(version) == 1'000'000'000; }

// What one run's input says of one sync.
struct SyncOutcome {
  bool has_finished = false;
  bool may_be_periodic = false;  // The sign is a STATE after a record, and earlier runs may have had more records.
  bool has_messages = false;     // A record or an ACTIVATE_VERSION.
  bool was_announced = false;
  bool has_lost = false;  // A record was rejected.
};

// By the input's stream and the version, which is none for a stream that had none.
using SyncOutcomes = std::map<std::pair<std::string, int64_t>, SyncOutcome>;

class Syncs {
 public:
  // Entries come in input order, with positions that count from `origin`.
  void add(const TraceEntry& entry, uint64_t origin);
  // What came just before the next entry is not known.
  void lose_track() { follows_schema_ = true; }

  // What the source's last ACTIVATE_VERSION does.
  [[nodiscard]] Change::Action last_activation(const std::string& source) const;
  [[nodiscard]] bool has_versions() const { return has_versions_; }
  // Whether the input may finish a sync of which it has no message.
  [[nodiscard]] bool may_finish_others() const { return has_state_ && (has_versions_ || !has_records_); }

  // Of the syncs that a later one has followed since the last call.
  [[nodiscard]] SyncOutcomes take_ended() { return std::exchange(ended_, {}); }
  // The input has ended. `waiting` are tables of earlier runs.
  [[nodiscard]] SyncOutcomes finish(std::span<const KnownTable> waiting);

 private:
  struct Sync {
    int64_t version = no_version;
    uint64_t first = 0;  // Zero if there is no such sync.
    uint64_t last = 0;
    size_t input = 0;  // Of its last message.
    uint64_t records = 0;
    uint64_t announcements = 0;
    bool is_closed = false;  // By an ACTIVATE_VERSION.
    bool has_lost = false;
    bool was_interrupted = false;  // By another stream.
    bool awaits_children = false;  // Another stream's SCHEMA directly follows its last message.

    [[nodiscard]] bool overlaps(const Sync& other) const { return first < other.last && other.first < last; }
    // The SDK sends a parent's record after all its children.
    [[nodiscard]] bool may_be_open_parent() const {
      return awaits_children && announcements == 1 && (records == 0 || was_interrupted);
    }
  };
  struct Source {
    Sync current;
    Sync previous;
    uint64_t schema_at = 0;  // Of a SCHEMA that no other message has followed, which may belong to the next sync.
    uint64_t records_since_schema = 0;
    Change::Action last_activation = Change::Action::mention;
  };
  // One file or pipe. Each may be another run of a tap, whose STATE says nothing of the runs before.
  struct InputSigns {
    uint64_t last_state = 0;
    const Source* before_last_state = nullptr;            // If one of its records stands directly before that.
    uint64_t early_state = 0;                             // One that only SCHEMAs come before.
    std::optional<std::set<std::string>> bookmarks = {};  // The streams that this names.
    bool opens_with_state = false;
    bool has_other_messages = false;
    bool is_past_schemas = false;
    std::set<int64_t> versions = {};
    std::set<const Source*> versioned = {};
  };

  void add_schema(Source& source, uint64_t at);
  void add_state(const std::string& text, uint64_t at);
  void add_activation(const std::string& name, Source& source, int64_t version, uint64_t at);
  // Extends the source's sync, or starts its next.
  void extend(const std::string& name, Source& source, int64_t version, bool is_next, uint64_t first, uint64_t last);
  [[nodiscard]] uint64_t early_sign(const InputSigns& input, const std::string& name, int64_t version) const;
  [[nodiscard]] uint64_t end_of_group(const Sync& sync) const;
  [[nodiscard]] SyncOutcome outcome_of(const std::string& name, const Source& source) const;

  std::unordered_map<std::string, Source> sources_;
  std::vector<InputSigns> inputs_{1};
  SyncOutcomes ended_;
  Source* latest_source_ = nullptr;  // Of the last record or ACTIVATE_VERSION.
  uint64_t latest_at_ = 0;           // Of the last message.
  TraceEntry::Sort latest_sort_ = TraceEntry::Sort::input;
  uint64_t periodic_state_at_ = 0;
  uint64_t state_at_ = 0;  // Of the last other STATE.
  bool follows_schema_ = false;
  bool has_versions_ = false;
  bool has_records_ = false;
  bool has_state_ = false;
};

}  // namespace distributary
