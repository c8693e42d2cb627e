#include "engine/flow/sent_schemas.h"

#include <algorithm>

#include "engine/json/strings.h"

namespace distributary {

uint32_t SentSchemas::id_of(const Stream& stream) {
  const std::string identity = quote(stream.name) + stream.identity;
  const std::lock_guard lock(mutex_);
  const auto [id, is_new] = ids_.try_emplace(identity, static_cast<uint32_t>(ids_.size()));
  if (is_new) sent_.emplace_back(0U);
  return id;
}

void SentSchemas::note_sent(const Stream& stream) {
  // In this order, a worker that saw the old fingerprint also saw the old count.
  if (sent_[stream.id].exchange(stream.schema->value_fingerprint()) != 0) ++replacements_;
}

void SentSchemas::compare(ChunkResults& results) const {
  results.compared_at = replacements_;
  for (uint32_t run = 0; run < results.runs.size(); ++run) {
    if (!is_sent(results.runs[run])) results.unsent_runs.push_back(run);
  }
}

size_t SentSchemas::next_unsent(const ChunkResults& results, size_t run) const {
  if (results.compared_at != replacements_) return run;
  const auto next = std::ranges::lower_bound(results.unsent_runs, run);
  return next == results.unsent_runs.end() ? results.runs.size() : *next;
}

}  // namespace distributary
