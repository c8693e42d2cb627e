#include "engine/flow/activations.h"

#include "engine/singer/message_line.h"

namespace distributary {

Activations::Source& Activations::source_named(const std::string& name) {
  const auto [source, is_new] = sources_.try_emplace(name);
  if (is_new) source->second.unattributed_losses_seen = unattributed_losses_;
  return source->second;
}

bool Activations::has_lost(const Source& source) const {
  return source.lost_record || source.unattributed_losses_seen != unattributed_losses_;
}

void Activations::send_standing(Source& source, const Json& message) {
  while (source.streams_activated < source.streams.size())
    sink_.activate(source.streams[source.streams_activated++], message);
}

void Activations::on_new_stream(const Stream& stream) {
  Source& source = source_named(stream.source);
  source.streams.push_back(stream.name);
  if (!stream.origin) {
    source.unsplit = true;
  } else if (source.standing && has_lost(source)) {
    source.standing.reset();
    hooks_.withheld(stream.source);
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
  for (const std::string& name : rejection.sources) source_named(name).lost_record = true;
}

void Activations::on(const Activation& activation, bool closing) {
  Source& source = source_named(activation.source);
  // A loss spoils the version that is activated next. A later version is a fresh copy of the table.
  const std::string version = activation.message["version"].dump();
  if (has_lost(source)) source.spoiled_versions.insert(version);
  source.lost_record = false;
  source.unattributed_losses_seen = unattributed_losses_;
  if (source.spoiled_versions.contains(version)) {
    source.standing.reset();
    source.held.clear();
    hooks_.withheld(activation.source);
    return;
  }

  source.standing = activation.message;
  if (!closing) source.streams_activated = 0;
  const bool unknown = !source.declared && source.streams.empty();
  if (unknown && !closing && hooks_.may_be_split(activation.source)) {
    source.held.push_back(activation.message);
    return;
  }
  source.held.clear();
  send_standing(source, activation.message);
  for (const Stream* stream : activation.recalled) hooks_.declare_if_new(*stream);
  if (unknown && source.streams.empty()) sink_.activate(activation.source, activation.message);
}

std::string Activations::owed() const {
  std::string lines;
  for (const auto& [name, source] : sources_) {
    if (!source.held.empty()) lines += message_line("ACTIVATE_VERSION", name, source.held.back().dump());
  }
  return lines;
}

}  // namespace distributary
