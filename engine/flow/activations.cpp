#include "engine/flow/activations.h"

#include <algorithm>

#include "engine/singer/message_line.h"

namespace distributary {

Activations::Source& Activations::source_named(const std::string& name) {
  const auto [source, is_new] = sources_.try_emplace(name);
  if (is_new) {
    source->second.name = name;
    source->second.destinations = state_.destinations_of(name);
    source->second.unattributed_losses_seen = unattributed_losses_;
    for (const Renaming& destination : source->second.destinations.names)
      sources_by_name_[destination.name].insert(name);
  }
  return source->second;
}

bool Activations::has_lost(const Source& source) const {
  return source.lost_record || source.unattributed_losses_seen != unattributed_losses_;
}

bool Activations::is_merged(const std::string& unsplit_name) const {
  const auto sources = sources_by_name_.find(unsplit_name);
  return sources != sources_by_name_.end() && sources->second.size() > 1;
}

void Activations::send(const Source& source, const Target& target, const Json& message) {
  if (is_merged(target.unsplit_name)) return;
  const auto is_shared = [&](const Renaming& name) { return name.may_merge && name.name == target.unsplit_name; };
  if (std::ranges::any_of(source.destinations.names, is_shared)) {
    deferred_[target.stream] = {source.name, target.unsplit_name, message};
  } else {
    state_.job.sink->activate(source.name, target.stream, message);
  }
}

void Activations::send_standing(Source& source, const Json& message) {
  while (source.streams_activated < source.streams.size())
    send(source, source.streams[source.streams_activated++], message);
}

void Activations::on_new_stream(const Stream& stream) {
  Source& source = source_named(stream.source);
  const Origin* first_split = stream.origin.get();
  while (first_split != nullptr && first_split->previous) first_split = first_split->previous.get();
  source.streams.push_back({stream.name, first_split == nullptr ? stream.name : first_split->parent});
  if (!stream.origin) {
    source.unsplit = true;
  } else if (source.standing && has_lost(source)) {
    source.standing.reset();
    hooks_.withheld(stream.source, false);
  } else if (source.standing) {
    send_standing(source, *source.standing);
  }
}

void Activations::on(const Declaration& declaration) {
  Source& source = source_named(declaration.source);
  source.declared = true;
  if (!source.unsplit) return;
  for (const Json& message : std::exchange(source.held, {})) on(Activation{declaration.source, message, {}}, false);
}

void Activations::on(const Rejection& rejection) {
  if (!rejection.may_be_record) return;
  if (rejection.sources.empty()) ++unattributed_losses_;
  for (const std::string& name : rejection.sources) {
    Source& source = source_named(name);
    source.lost_record = true;
    if (!rejection.version.empty()) source.spoiled_versions.insert(rejection.version);
  }
}

void Activations::on(const Activation& activation, bool closing) {
  Source& source = source_named(activation.source);
  // A loss spoils the record's own version, and the one that is activated next. A later version is a fresh copy of the
  // table.
  const std::string version = activation.message["version"].dump();
  if (has_lost(source)) source.spoiled_versions.insert(version);
  source.lost_record = false;
  source.unattributed_losses_seen = unattributed_losses_;
  if (source.spoiled_versions.contains(version)) {
    source.standing.reset();
    source.held.clear();
    state_.job.sink->withhold();
    hooks_.withheld(activation.source, false);
    return;
  }

  source.standing = activation.message;
  if (!closing) source.streams_activated = 0;
  if (source.destinations.may_be_split && !closing) {
    for (const Lineage& absent : state_.job.sink->absent_tables(source.name)) {
      if (state_.would_derive(absent)) send(source, {absent.stream, absent.splits.front().parent}, activation.message);
    }
  }
  const bool unknown = !source.declared && source.streams.empty();
  if (unknown && !closing && source.destinations.may_be_split) {
    source.held.push_back(activation.message);
    return;
  }
  source.held.clear();
  send_standing(source, activation.message);
  for (const Stream* stream : activation.recalled) hooks_.declare_if_new(*stream);
  for (const Renaming& destination : source.destinations.names) {
    if (is_merged(destination.name)) hooks_.withheld(activation.source, true);
    if (unknown && source.streams.empty()) send(source, {destination.name, destination.name}, activation.message);
  }
}

void Activations::finish() {
  for (const auto& [stream, deferred] : deferred_) {
    const bool merged = is_merged(deferred.unsplit_name);
    if (merged || has_lost(source_named(deferred.source))) {
      hooks_.withheld(deferred.source, merged);
    } else {
      state_.job.sink->activate(deferred.source, stream, deferred.message);
    }
  }
}

std::string Activations::owed() const {
  std::string lines;
  for (const auto& [name, source] : sources_) {
    if (!source.held.empty()) lines += message_line("ACTIVATE_VERSION", name, source.held.back().dump());
  }
  return lines;
}

}  // namespace distributary
