// All that one stage removes, and what the rest of the pipeline has to do with it.
//
// Threads: once surround() has been called, only the audit changes.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/removal/name_pattern.h"
#include "engine/removal/removal.h"
#include "engine/removal/removal_audit.h"
#include "engine/stage/stage.h"

namespace distributary {

struct Surroundings {
  struct Key {
    std::vector<std::string> streams;  // Globs; empty for all.
    std::vector<std::string> columns;
    std::vector<std::string> described = {};  // What the same stage is told the type or the column of.
  };

  std::span<const PlacedStage> stages;  // From the one that removes to the last.
  FlatNamings namings;
  std::vector<Key> keys;  // That later stages are told to use.
  bool ends_in_tables = false;
  bool infers_singer_streams = false;  // So a stream without a SCHEMA may be one of several.
};

// The removals that are in force for one stream, and the members that stay in spite of them. Paths are dotted.
struct RemovalChoice {
  std::vector<const Removal*> removals = {};
  std::vector<std::string> kept = {};         // Even if a removal gives their very names.
  std::vector<std::string> named = {};        // By the settings, so that they are no mere spelling or look-alike.
  std::vector<std::string> key_columns = {};  // By the settings.
  std::vector<const Removal*> later = {};     // Of later stages.
  std::vector<std::string> described = {};    // By the settings of a table. That keeps no flat name of a removed path.
  bool may_imply_key = false;                 // It goes into a table that is given no key.
};

// A removal that is not applied to a stream which it may have been meant for.
struct Miss {
  const Removal* removal;
  std::string written;            // The name that the settings give instead of the stream's.
  std::string cancelled_by = {};  // Set if they do name the stream, but another setting overrides that.
  bool lacks_stream = false;      // `written` may be no stream's name at all.
};

class Removals {
 public:
  explicit Removals(RemovalAudit::HowToKeep how_to_keep) : audit_(std::move(how_to_keep)) {}

  const Removal* add(Removal removal) { return &all_.emplace_back(std::move(removal)); }
  void surround(Surroundings surroundings);

  [[nodiscard]] const std::deque<Removal>& all() const { return all_; }
  [[nodiscard]] const FlatNamings& namings() const { return surroundings_.namings; }
  RemovalAudit& audit() { return audit_; }
  [[nodiscard]] std::vector<Problem> warnings() const { return audit_.warnings(all_); }

  // Whether a removal may do anything about that member or what is in it, in any stream.
  [[nodiscard]] bool may_concern(const SpelledPath& member) const;
  // Whether that is the same for all names with a digit in them, as no removal can be one of those, or like one.
  [[nodiscard]] bool ignores_numbered_names() const { return ignores_numbered_names_; }
  // Adds what later stages say of a stream that leaves this one under that name.
  void add_later_settings(const std::string& stream, RemovalChoice& choice) const;

  // `is_named` tells whether the settings name the stream beside that removal's own, and so tell the two apart.
  [[nodiscard]] std::vector<Miss> misses(const Stream& stream,
                                         const std::function<bool(const Removal&)>& is_named) const;
  // For a stream that the stage's `streams` leave out.
  [[nodiscard]] std::vector<Miss> misses_outside(const Stream& stream) const;
  // The stream's name at the sink, not counting its copies. Nothing if its records decide that.
  [[nodiscard]] std::optional<std::string> last_name(const std::string& stream) const;

 private:
  const NamePattern& set_member_pattern(Removal& removal);
  void add_reading_as_path(Removal& removal);
  // The names that a stream has at the sink, as globs. Those that it takes on the way are added to `all`.
  std::vector<std::string> follow(const std::string& stream, std::vector<std::string>& all) const;
  [[nodiscard]] std::vector<std::string> later_names(const std::string& stream) const;

  std::deque<Removal> all_;
  std::deque<Removal> as_paths_;
  Surroundings surroundings_;
  RemovalAudit audit_;
  bool ignores_numbered_names_ = false;
  // A catalog may deselect thousands, so those that need no search are looked up.
  std::vector<const Removal*> searched_;
  std::unordered_map<std::string, std::set<std::string>> listed_by_key_;
  std::unordered_set<std::string> listed_names_;
};

}  // namespace distributary
