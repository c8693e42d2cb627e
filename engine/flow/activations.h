// Decides where each ACTIVATE_VERSION goes. It makes a target retire a stream's older rows, so it must reach every
// stream derived from its source, and none whose source has just lost a record.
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

#include "engine/json/json.h"
#include "engine/stage/chunk.h"
#include "engine/stage/sink.h"

namespace distributary {

class Activations {
 public:
  struct Hooks {
    std::function<bool(const std::string& source)> may_be_split;
    std::function<void(const Stream& recalled)> declare_if_new;
    std::function<void(const std::string& source)> withheld;
  };

  Activations(Sink& sink, Hooks hooks) : sink_(sink), hooks_(std::move(hooks)) {}

  // A stream's first SCHEMA has just been written.
  void on_new_stream(const Stream& stream);
  void on(const Declaration& declaration);
  void on(const Rejection& rejection);
  void on(const Activation& activation, bool closing);

  // Messages that came before their SCHEMA, when it could not be known which streams of earlier runs they concern.
  // The engine reads these lines again as its closing chunk.
  [[nodiscard]] std::string owed() const;

 private:
  struct Source {
    std::vector<std::string> streams;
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
  void send_standing(Source& source, const Json& message);

  Sink& sink_;
  Hooks hooks_;
  std::map<std::string, Source> sources_;
  uint64_t unattributed_losses_ = 0;
};

}  // namespace distributary
