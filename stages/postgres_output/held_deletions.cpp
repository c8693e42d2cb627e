#include "stages/postgres_output/held_deletions.h"

#include "stages/postgres_output/row_load.h"

namespace distributary::postgres {

void HeldDeletions::hold(OpenTable& target, const Table& definition, std::shared_ptr<const Changes> owner,
                         std::vector<Change> rows) {
  if (!rows.empty()) held_.push_back({&target, &definition, std::move(owner), std::move(rows)});
}

void HeldDeletions::fail(const Change& deletion) {
  in_vain_.insert(identity_of(deletion));
  has_failed_ = true;
}

void HeldDeletions::give_up_on(const OpenTable& target) {
  if (held_.empty() || held_.back().target != &target) return;
  for (const Change& deletion : held_.back().rows) fail(deletion);
  held_.pop_back();
}

bool HeldDeletions::release() {
  for (; !held_.empty(); held_.pop_back()) {
    const Held& held = held_.back();
    held.target->connection().set_subject("table " + held.target->sql());
    RowLoad::Habits habits;
    const RowLoad::Outcome outcome =
        RowLoad(*held.target, *held.definition, held.rows, {true, [](const Change&) { return false; }}).run(habits);
    for (const Refusal& refusal : outcome.refusals) fail(*refusal.change);
  }
  return !has_failed_;
}

}  // namespace distributary::postgres
