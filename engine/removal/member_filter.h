// What the removals of a stream make of each member, under one schema. Streams with the same schema share one.
//
// Threads: it belongs to one worker.
#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/base/hash_index.h"
#include "engine/json/row.h"
#include "engine/removal/removals.h"
#include "engine/schema/outline.h"

namespace distributary {

// A container may have been given another Field, so its contents are asked which it had.
inline bool is_watched(const Cell& cell) {
  return cell.field->is_watched || (cell.extent != 1 && (&cell)[1].field->parent->is_watched);
}

class MemberFilter {
 public:
  struct Verdict {
    const Field* field = nullptr;
    bool drops = false;
    bool opens_text = false;  // If it is a string, it may be JSON that holds a member which must go.
    bool leaves_later = false;
    bool stays_only_in_events = false;  // It is the key that tables give them.
    // Positions in removals().
    std::vector<uint32_t> matches = {};
    std::vector<uint32_t> resembles = {};
  };

  MemberFilter(RemovalChoice choice, const FlatNamings& namings, const Schema& input);

  [[nodiscard]] const std::vector<const Removal*>& removals() const { return choice_.removals; }
  [[nodiscard]] bool is_declared(uint32_t removal) const { return declared_matches_.contains(removal); }
  [[nodiscard]] bool spares_key_of_events() const { return spares_key_of_events_; }
  // Without what records lose.
  [[nodiscard]] SchemaPtr pruned(const SchemaPtr& schema) const;

  const Verdict& verdict(const Field& field) {
    const Verdict* known = index_.find(hash_of_field(field), [&](const Verdict& one) { return one.field == &field; });
    return known != nullptr ? *known : add_verdict(field);
  }

  // Gives `visit` the verdict on each member, at any depth, that a removal may concern.
  template <class Visit>
  void visit_within(const Cell& container, const Visit& visit) {
    for (const Cell& cell : Children(container)) {
      if (!is_watched(cell)) continue;
      visit(verdict(*cell.field));
      visit_within(cell, visit);
    }
  }

 private:
  static uint64_t hash_of_field(const Field& field) { return reinterpret_cast<uintptr_t>(&field) / sizeof(Field); }

  [[gnu::noinline]] const Verdict& add_verdict(const Field& field);
  [[nodiscard]] Verdict judge(const Path& path) const { return judge(path, {path, namings_}); }
  [[nodiscard]] Verdict judge(const Path& path, const SpelledPath& member) const;
  [[nodiscard]] bool is_declared_beside(uint32_t removal, const Path& path) const;
  void find_dropped(const Outline& parent, Path& path, std::vector<Path>& dropped) const;

  RemovalChoice choice_;
  const FlatNamings& namings_;
  Outline declared_;
  std::set<std::string> kept_;
  std::set<std::string> named_;
  std::set<std::string> described_;
  bool spares_key_of_events_ = false;
  std::set<std::string> key_columns_;                            // Spelling keys.
  std::set<std::pair<uint32_t, std::string>> declared_exactly_;  // A removal, and a nesting_key.
  std::set<uint32_t> declared_matches_;
  std::deque<Verdict> verdicts_;
  HashIndex<Verdict> index_;
};

}  // namespace distributary
