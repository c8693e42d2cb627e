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
  const uint64_t replacements = replacements_;
  if (std::ranges::all_of(results.runs, [this](const Run& run) { return is_sent(run); }))
    results.all_sent_as_of = replacements;
}

}  // namespace distributary
