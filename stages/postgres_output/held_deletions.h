// Parents are loaded before their children, yet a parent can only be deleted after them. So a deletion that a foreign
// key forbids is held, and tried again at the end of its transaction.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/table/changes.h"
#include "stages/postgres_output/open_table.h"

namespace distributary::postgres {

class HeldDeletions {
 public:
  // False for one that has been held in vain, in an earlier try of the transaction.
  [[nodiscard]] bool may_hold(const Change& deletion) const { return !in_vain_.contains(identity_of(deletion)); }
  void hold(OpenTable& target, const Table& definition, std::shared_ptr<const Changes> owner, std::vector<Change> rows);
  // More rows come for this table, which what is held must not overtake.
  void give_up_on(const OpenTable& target);
  // Returns false if any fails again. Then the transaction must be done again, for them to be refused in their turn.
  [[nodiscard]] bool release();

  void start_again() {
    held_.clear();
    has_failed_ = false;
  }

 private:
  using Identity = std::pair<uint64_t, std::string>;

  struct Held {
    OpenTable* target;
    const Table* definition;
    std::shared_ptr<const Changes> owner;
    std::vector<Change> rows;
  };

  static Identity identity_of(const Change& deletion) { return {deletion.position, std::string(deletion.row())}; }
  void fail(const Change& deletion);

  std::vector<Held> held_;
  std::set<Identity> in_vain_;
  bool has_failed_ = false;
};

}  // namespace distributary::postgres
