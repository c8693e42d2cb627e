// The `stream_maps` setting: its entries, and which of them a stream gets.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "distributary/json.h"
#include "engine/base/options.h"
#include "engine/removal/removals.h"
#include "stages/map/expression/syntax.h"

namespace distributary {

struct MapExpression {
  std::string text;
  std::string place;
  python::Node tree;
};

struct Assignment {
  std::string property;
  MapExpression expression;
};

struct MapEntry {
  std::string key;
  std::string place;
  std::string pattern = {};  // The key, or a copy's source.
  bool is_copy = false;
  bool removes = false;
  std::optional<std::string> alias = {};
  std::optional<MapExpression> filter = {};
  std::optional<Json> keys = {};  // A list or null, if it replaces them.
  bool keeps_others = true;
  std::vector<Assignment> assignments = {};
  std::vector<const Removal*> removals = {};
  std::vector<std::string> kept = {};  // Dotted paths.
  const Setting* split = nullptr;
  std::vector<std::string> removed_names = {};  // As they are written.
  bool mutates = false;                         // An expression calls a method such as pop().
  std::vector<Problem> faults = {};             // With `lazy`, they only count once a stream matches.

  [[nodiscard]] bool edits() const { return !keeps_others || !assignments.empty() || !removals.empty() || mutates; }
  // The one that replaces that member's value, however the accents of its name are encoded.
  [[nodiscard]] const Assignment* assignment_for(std::string_view member) const;
  // The members that it sets or keeps by name.
  [[nodiscard]] std::vector<std::string> named() const;
  [[nodiscard]] std::vector<const MapExpression*> expressions() const;
};

struct MapOutput {
  const MapEntry* entry;  // Null for a stream that passes through.
  std::string name;
  bool may_merge = false;
};

class StreamMaps {
 public:
  StreamMaps(Options& options, bool is_lazy);

  [[nodiscard]] const std::vector<MapEntry>& entries() const { return entries_; }
  [[nodiscard]] const Json& config() const { return config_; }

  // The primary output, unless it is removed, and then the copies. Throws for a matching entry that has a fault.
  [[nodiscard]] std::vector<MapOutput> outputs_of(const std::string& stream) const;
  Removals& removals() { return removals_; }
  [[nodiscard]] const Removals& removals() const { return removals_; }
  // The entry that maps or removes the stream itself, if any.
  [[nodiscard]] const MapEntry* primary_entry(const std::string& stream) const;
  // The removals that the stream does not get, though they may have been meant for it.
  [[nodiscard]] std::vector<Miss> misses(const Stream& stream) const;
  // Those of the entries that match the stream before its primary one.
  [[nodiscard]] std::vector<const Removal*> cancelled_removals(const std::string& stream) const;
  // One for each entry that matches the stream, and is cancelled by a later one.
  [[nodiscard]] std::vector<Problem> warnings_for(const std::string& stream) const;

 private:
  void read_entry(Options& options, const Setting& setting);
  void read_key(Options& options, const Setting& setting, MapEntry& entry);
  void add_removals(const Setting& setting, MapEntry& entry);
  [[nodiscard]] std::string name_from(const MapEntry& entry, const std::string& stream) const;
  [[nodiscard]] std::string evaluate_alias(const std::string& alias, const std::string& place,
                                           const std::string& stream) const;
  [[nodiscard]] bool ignores_part_of(const std::string& stream, const MapEntry& entry, const std::string& name) const;
  [[nodiscard]] MapOutput output_from(const MapEntry& entry, const std::string& stream) const;

  Json config_ = Json::object();
  bool keeps_others_ = true;
  bool is_lazy_;
  Removals removals_;
  std::vector<MapEntry> entries_;
  std::deque<Setting> split_settings_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<const MapEntry*, std::string>, std::string> aliases_;  // By entry and stream.
};

// The problem to report for an expression that cannot be compiled.
[[nodiscard]] Problem problem_with(const std::string& text, const std::string& place, const std::exception& why);

}  // namespace distributary
