// Decides where each ACTIVATE_VERSION goes. It makes a target retire a stream's older rows, so it must reach every
// stream derived from its source; but none whose source has just lost a record, and none that holds another source's
// rows.
//
// Threads: the emitter's.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "distributary/json.h"
#include "engine/flow/run_state.h"
#include "engine/stage/chunk.h"
#include "engine/stage/sink.h"

namespace distributary {

class Activations {
 public:
  struct Hooks {
    std::function<void(const Stream& recalled)> declare_if_new;
    std::function<void(const std::string& source, bool merged)> withheld;
  };

  Activations(RunState& state, Hooks hooks) : state_(state), hooks_(std::move(hooks)) {}

  // A stream's first SCHEMA has just been written.
  void on_new_stream(const Stream& stream);
  void on(const Declaration& declaration);
  void on(const Rejection& rejection);
  void on(const Activation& activation, bool closing);

  // Messages that came before their SCHEMA, when it could not be known which streams of earlier runs they concern.
  // The engine reads these lines again as its closing chunk.
  [[nodiscard]] std::string owed() const;
  // Sends those that waited to see whether their stream would be merged with another.
  void finish();

 private:
  struct Target {
    std::string stream;
    std::string unsplit_name;
  };

  struct Deferred {
    std::string source;
    std::string unsplit_name;
    Json message;
  };

  struct Source {
    std::string name;
    RunState::Destinations destinations;
    std::vector<Target> streams;
    size_t streams_activated = 0;  // How many of them have had `standing`.
    bool declared = false;
    bool unsplit = false;
    std::optional<Json> standing;  // Repeated for derived streams that appear later.
    std::vector<Json> held;
    bool lost_record = false;
    uint64_t unattributed_losses_seen = 0;
    std::set<std::string> spoiled_versions;
  };

  Source& source_named(const std::string& name);
  [[nodiscard]] bool has_lost(const Source& source) const;
  [[nodiscard]] bool is_merged(const std::string& unsplit_name) const;
  void send(const Source& source, const Target& target, const Json& message);
  void send_standing(Source& source, const Json& message);

  RunState& state_;
  Hooks hooks_;
  std::map<std::string, Source> sources_;
  std::map<std::string, std::set<std::string>> sources_by_name_;
  std::map<std::string, Deferred> deferred_;  // By stream.
  uint64_t unattributed_losses_ = 0;
};

}  // namespace distributary
