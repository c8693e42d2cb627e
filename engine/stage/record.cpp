#include "engine/stage/record.h"

#include <algorithm>

namespace distributary {

void Record::count(const Notice& notice, uint64_t times) const {
  std::vector<Tally>& tallies = chunk->results.tallies;
  const auto tally = std::ranges::find(tallies, &notice, &Tally::notice);
  if (tally == tallies.end()) {
    tallies.push_back({&notice, times, line});
  } else {
    tally->count += times;
  }
}

void Record::report(Event::What what) const {
  chunk->results.events.push_back({line, chunk->encoded->position(), chunk->results.runs.size(), std::move(what)});
}

}  // namespace distributary
