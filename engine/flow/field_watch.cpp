#include "engine/flow/field_watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/names.h"
#include "engine/json/strings.h"

namespace distributary {

class FieldWatch::Lookout final : public Step {
 public:
  Lookout(FieldWatch& watch, const Path& path, bool declared, std::optional<Problem> likely_typo)
      : watch_(watch),
        finder_(FieldFinder::in_any_encoding(path)),
        declared_(declared),
        likely_typo_(std::move(likely_typo)) {}

  Outcome apply(Record& record) override {
    if (watch_.seen_.load(std::memory_order_relaxed) || found_in_epoch_ == record.epoch) return Outcome::passed;
    // This pass over the chunk may rest on a wrong guess, so what it finds goes by way of the emitter.
    if (declared_ || finder_.find(record.row) != nullptr) {
      found_in_epoch_ = record.epoch;
      record.report(Sighting{&watch_, true});
    } else if (std::exchange(missed_in_epoch_, record.epoch) != record.epoch) {
      record.report(Sighting{&watch_, false, record.row.names(), likely_typo_});
    }
    return Outcome::passed;
  }

 private:
  FieldWatch& watch_;
  FieldFinder finder_;
  bool declared_;
  std::optional<Problem> likely_typo_;
  uint64_t found_in_epoch_ = 0;
  uint64_t missed_in_epoch_ = 0;
};

FieldWatch::FieldWatch(const PlacedStage& stage, Path path)
    : stage_(stage),
      path_(std::move(path)),
      names_one_stream_(stage.streams.size() == 1 && !has_wildcard(stage.streams[0])) {}

bool FieldWatch::rules_out(const Schema& schema) {
  const Path path = schema.resolve(path_);
  if (schema.property(path) != nullptr) {
    declared_ = true;
    return false;
  }
  if (schema.knowledge() != Schema::Knowledge::properties_declared) return false;
  if (!declared_) note_miss(schema.paths());
  return schema.property({path[0]}) == nullptr;
}

std::unique_ptr<Step> FieldWatch::bind(const Schema& schema) {
  const Path path = schema.resolve(path_);
  const bool declared = schema.property(path) != nullptr;
  if (declared && !names_one_stream_) return nullptr;
  std::optional<Problem> likely_typo;
  if (names_one_stream_ && !declared && near_match(dotted(path_), schema.paths())) {
    likely_typo = problem("stream " + quote(stage_.streams[0]) + " does not have", schema.paths());
  }
  return std::make_unique<Lookout>(*this, path, declared, std::move(likely_typo));
}

void FieldWatch::note_miss(const std::vector<std::string>& other_paths) {
  constexpr size_t enough_to_suggest_from = 50'000;
  const std::lock_guard lock(mutex_);
  missed_ = true;
  if (other_paths_.size() < enough_to_suggest_from) other_paths_.insert(other_paths.begin(), other_paths.end());
}

void FieldWatch::check(const Sighting& sighting) {
  if (sighting.found) seen_ = true;
  if (seen_) return;
  if (sighting.proof) throw Error::configuration(*sighting.proof);
  if (!std::exchange(missed_in_record_, true)) note_miss(sighting.other_names);
}

void FieldWatch::finish() const {
  if (declared_ || seen_ || !missed_) return;
  Problem missing = problem(stage_.streams.empty() ? "no stream has" : "none of its streams has",
                            {other_paths_.begin(), other_paths_.end()});
  if (!missed_in_record_ && stage_.streams.empty())
    missing.remedy += " (if records have it but no SCHEMA declares it, name their stream for this stage)";
  throw Error::configuration(missing);
}

Problem FieldWatch::problem(const std::string& where, const std::vector<std::string>& other_paths) const {
  return {fmt::format("{} reads the field {}, which {}", stage_.name, quote(dotted(path_)), where),
          suggest(dotted(path_), other_paths), stage_.place};
}

}  // namespace distributary
