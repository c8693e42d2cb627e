#include "engine/table/syncs.h"

#include <algorithm>

namespace distributary {
namespace {

using Sort = TraceEntry::Sort;

std::optional<std::set<std::string>> bookmarks_in(const std::string& state_message) {
  const Json message = Json::parse(state_message).value_or(Json());
  const std::vector<Json::Member>& bookmarks = message["value"]["bookmarks"].members();
  if (bookmarks.empty()) return std::nullopt;
  std::set<std::string> names;
  for (const Json::Member& bookmark : bookmarks) names.insert(bookmark.name);
  return names;
}

}  // namespace

void Syncs::add(const TraceEntry& entry, uint64_t origin) {
  const uint64_t first = origin + entry.first + 1;
  const uint64_t last = origin + entry.last + 1;
  if (entry.sort == Sort::input) {
    inputs_.emplace_back();
    return;
  }
  if (entry.sort == Sort::rejection) {
    if (!entry.source.empty()) sources_[entry.source].current.has_lost = true;
    if (entry.source.empty()) std::ranges::for_each(sources_, [](auto& any) { any.second.current.has_lost = true; });
    return;
  }
  if (entry.sort == Sort::state) {
    add_state(entry.source, first);
  } else if (Source& source = sources_[entry.source]; entry.sort == Sort::schema) {
    add_schema(source, first);
  } else if (entry.sort == Sort::activation) {
    add_activation(entry.source, source, entry.version, first);
  } else if (entry.version != no_version && is_older(entry.version, source.current.version)) {
    // It is no part of the sync, but must find it in effect if it has finished.
    const auto [outcome, is_new] = ended_.try_emplace({entry.source, source.current.version});
    if (is_new) outcome->second = outcome_of(entry.source, source);
    source.schema_at = 0;
    if (last >= latest_at_) latest_source_ = nullptr;
    inputs_.back().has_other_messages = inputs_.back().is_past_schemas = true;
  } else {
    const int64_t version = source.current.version;
    extend(entry.source, source, entry.version, version != no_version && is_older(version, entry.version), first, last);
    source.current.records += entry.records;
    source.records_since_schema += entry.records;
    has_records_ = true;
  }
  // A stream map that copies a stream sends all its SCHEMAs, and then all its ACTIVATE_VERSIONs.
  if (entry.sort != Sort::activation) follows_schema_ = entry.sort == Sort::schema;
  if (last < latest_at_) return;
  latest_at_ = last;
  latest_sort_ = entry.sort;
}

void Syncs::add_schema(Source& source, uint64_t at) {
  if (latest_source_ != nullptr && latest_source_ != &source && latest_source_->current.last == latest_at_)
    latest_source_->current.awaits_children = true;
  // Nothing else parts one sync of a stream without versions from the next.
  if (const Sync& sync = source.current;
      sync.version == no_version && sync.input + 1 < inputs_.size() && sync.last < inputs_[sync.input].last_state) {
    source.previous = std::exchange(source.current, {});
  }
  if (source.current.first == 0) source.current.first = source.current.last = at;
  source.schema_at = at;
  source.records_since_schema = 0;
  inputs_.back().has_other_messages = true;
}

void Syncs::add_state(const std::string& text, uint64_t at) {
  InputSigns& input = inputs_.back();
  const bool follows_record = latest_sort_ == Sort::records || latest_sort_ == Sort::batch_records;
  const Source* before = follows_record ? latest_source_ : nullptr;
  const auto is_round = [](uint64_t records) { return records % records_between_states == 0; };
  if (before != nullptr && (is_round(before->current.records) || is_round(before->records_since_schema) ||
                            (latest_sort_ == Sort::batch_records && may_be_from_sdk(before->current.version)))) {
    periodic_state_at_ = at;
    return;
  }
  has_state_ = true;
  input.last_state = state_at_ = at;
  input.before_last_state = before;
  if (input.is_past_schemas || input.early_state != 0) return;
  input.early_state = at;
  input.bookmarks = bookmarks_in(text);
  input.opens_with_state = !input.has_other_messages;
}

void Syncs::add_activation(const std::string& name, Source& source, int64_t version, uint64_t at) {
  // Our own Singer output leaves out the SCHEMA that a child stream repeats for each parent.
  const bool is_childs_repeat = latest_source_ != &source && may_be_from_sdk(version);
  extend(name, source, version, source.current.version != no_version && source.current.version != version, at, at);
  Sync& sync = source.current;
  using Action = Change::Action;
  const bool opens = follows_schema_ || (is_childs_repeat && sync.announcements != 0);
  source.last_activation = opens ? Action::announce : sync.records != 0 ? Action::activate : Action::mention;
  if (source.last_activation == Action::activate) {
    sync.is_closed = true;
  } else {
    ++sync.announcements;
  }
}

void Syncs::extend(const std::string& name, Source& source, int64_t version, bool is_next, uint64_t first,
                   uint64_t last) {
  Sync& sync = source.current;
  InputSigns& input = inputs_.back();
  input.has_other_messages = input.is_past_schemas = true;
  if (version != no_version) {
    has_versions_ = true;
    input.versions.insert(version);
    input.versioned.insert(&source);
  }
  if (is_next) {
    ended_[{name, sync.version}] = outcome_of(name, source);
    source.previous = std::exchange(sync, {});
  }
  if (sync.first == 0) sync.first = source.schema_at != 0 ? source.schema_at : first;
  if (sync.version == no_version) sync.version = version;
  if (latest_source_ != &source && (sync.records != 0 || sync.announcements != 0)) sync.was_interrupted = true;
  sync.last = last;
  sync.input = inputs_.size() - 1;
  sync.awaits_children = false;
  source.schema_at = 0;
  if (last >= latest_at_) latest_source_ = &source;
}

Change::Action Syncs::last_activation(const std::string& source) const {
  const auto found = sources_.find(source);
  return found != sources_.end() ? found->second.last_activation : Change::Action::mention;
}

// An input may start with the STATE that ends a sync of the input before. But a tap also starts with its last STATE.
uint64_t Syncs::early_sign(const InputSigns& input, const std::string& name, int64_t version) const {
  if (input.versions.contains(version)) return input.early_state;
  const auto source = sources_.find(name);
  const bool has_next_version = source != sources_.end() && input.versioned.contains(&source->second);
  const bool may_be_next_run = input.opens_with_state && input.has_other_messages && may_be_from_sdk(version);
  const bool is_anothers = input.bookmarks && !input.bookmarks->contains(name);
  return has_next_version || may_be_next_run || is_anothers ? 0 : input.early_state;
}

// The last message of the sync, and of those interleaved with it.
uint64_t Syncs::end_of_group(const Sync& sync) const {
  uint64_t end = sync.last;
  uint64_t end_of_tap = 0;
  bool may_be_in_parent = false;
  for (const auto& [name, source] : sources_) {
    for (const Sync* other : {&source.previous, &source.current}) {
      if (other->overlaps(sync)) end = std::max(end, other->last);
      if (other->version != sync.version) continue;
      end_of_tap = std::max(end_of_tap, other->last);
      may_be_in_parent = may_be_in_parent || (other->first <= sync.first && other->may_be_open_parent());
    }
  }
  // A parent's first children do not overlap it until its record comes. A long stream at the end is no child.
  const bool is_cut_in_parent = may_be_in_parent && may_be_from_sdk(sync.version) && periodic_state_at_ < state_at_;
  return is_cut_in_parent ? std::max(end, end_of_tap) : end;
}

SyncOutcome Syncs::outcome_of(const std::string& name, const Source& source) const {
  const Sync& sync = source.current;
  SyncOutcome outcome{.has_finished = sync.is_closed,
                      .has_messages = sync.records != 0 || sync.announcements != 0,
                      .was_announced = sync.announcements != 0,
                      .has_lost = sync.has_lost};
  // With thousands of streams, most runs end with a STATE and need no search.
  const bool is_all_followed = inputs_.back().last_state == latest_at_ && inputs_.size() == sync.input + 1;
  const uint64_t end = is_all_followed || state_at_ < sync.last ? sync.last : end_of_group(sync);
  for (size_t at = sync.input; at < inputs_.size() && !outcome.has_finished; ++at) {
    const InputSigns& input = inputs_[at];
    const bool is_same_run = at == sync.input || input.versions.contains(sync.version);
    outcome.has_finished = (is_same_run ? input.last_state : early_sign(input, name, sync.version)) > end;
    outcome.may_be_periodic = input.before_last_state == &source && !outcome.was_announced;
  }
  return outcome;
}

SyncOutcomes Syncs::finish(std::span<const KnownTable> waiting) {
  for (auto& [name, source] : sources_) source.current.last = std::max(source.current.last, source.schema_at);
  SyncOutcomes outcomes = take_ended();
  for (const auto& [name, source] : sources_) {
    // Its SCHEMA alone does not show that an input goes on with a stream's sync.
    if (source.current.records != 0 || source.current.version != no_version)
      outcomes[{name, source.current.version}] = outcome_of(name, source);
  }
  std::set<int64_t> finished_versions;
  for (const auto& [sync, outcome] : outcomes) {
    if (outcome.has_finished && !outcome.may_be_periodic) finished_versions.insert(sync.second);
  }
  for (const auto& [lineage, notes] : waiting) {
    if (!notes.versions || !notes.versions->waiting) continue;
    const int64_t version = notes.versions->waiting->version;
    const auto has_sign = [&](const InputSigns& input) { return early_sign(input, lineage.source, version) != 0; };
    if (finished_versions.contains(version) || std::ranges::any_of(inputs_, has_sign))
      outcomes.try_emplace({lineage.source, version}, SyncOutcome{.has_finished = true, .may_be_periodic = true});
  }
  return outcomes;
}

}  // namespace distributary
