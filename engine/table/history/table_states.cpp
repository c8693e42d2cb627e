#include "engine/table/history/table_states.h"

#include <string>
#include <unordered_map>
#include <vector>

#include "engine/table/store.h"

namespace distributary {

void TableStates::look_up(const NumberSet& tables) {
  const History& known = history_.known();
  std::vector<std::string> streams;
  tables.for_each([&](uint32_t table) {
    if (!states_.contains(table)) streams.push_back(known.tables[table].stream);
  });
  if (streams.empty()) return;
  for (const MarkedTable& stored : history_.store.look_up(streams)) {
    State state{history_.holdings_of(stored.lineage.stream, stored.marks), {}};
    if (stored.notes.versions && stored.notes.versions->waiting)
      state.waiting_version = stored.notes.versions->waiting->version;
    states_.emplace(known.table_of(stored.lineage.stream).value_or(0), std::move(state));
  }
  for (const std::string& stream : streams)
    states_.emplace(known.table_of(stream).value_or(0), State{Holdings(known, stream, {}), {}});
}

TableStates::State& TableStates::operator[](uint32_t table) {
  if (!states_.contains(table)) look_up(NumberSet::of({table}));
  return states_.at(table);
}

}  // namespace distributary
