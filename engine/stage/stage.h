// A transform: fixed settings, from which each worker gets a Step for each schema.
//
// Threads:  the const methods, except finish(), run on many workers at once.
// Order:    a Step sees records in no particular order, and may see one twice. Use a Ledger for what depends on order.
// Failure:  option mistakes go to Options::refuse; a schema that the stage cannot take is an Error thrown by bind().
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/json/field.h"
#include "engine/json/path.h"
#include "engine/stage/ledger.h"
#include "engine/stage/record.h"
#include "engine/stage/stream.h"

namespace distributary {

class Removals;
class RemovalPlans;

// What a stage is given to build a Step with.
struct Binding {
  Deriver* deriver;               // The stage's own, to put in an Origin.
  const Stream& stream;           // Unless the stage reroutes, only its schema may shape the step.
  FieldTable& fields;             // The worker's own; outlives the step.
  std::shared_ptr<void>& shared;  // For whatever all the stage's steps in this worker want to share.
  // For steps that merge streams: a place, one for each name, to note which of them wrote last. When that changes,
  // the step moves Record::epoch on, so that the SCHEMA is sent again if it differs.
  std::function<const void**(const std::string& name)> last_writer;
  std::function<Route(Stream)> route_onward;  // Plans the rest of the pipeline for a stream. A step may keep it.
  RemovalPlans* removal_plans = nullptr;      // The worker's own, if the stage has removals().

  // Made by the first step to ask.
  template <class Shared, class... Arguments>
  Shared& shared_as(Arguments&&... arguments) const {
    if (!shared) shared = std::make_shared<Shared>(std::forward<Arguments>(arguments)...);
    return *static_cast<Shared*>(shared.get());
  }
};

struct Bound {
  std::unique_ptr<Step> step;  // Null when the stage leaves this schema's records alone.
  SchemaPtr schema;            // Of the records that the step lets pass; null when it reroutes them all.
};

// For a step that knows its own output schema.
template <class StepType>
Bound bound_to(std::unique_ptr<StepType> step) {
  SchemaPtr schema = step->schema();
  return {std::move(step), std::move(schema)};
}

struct Renaming {
  std::string name;
  bool may_merge = false;  // The settings would give other streams this name too.
  const Setting* rider = nullptr;
};

struct Rider {
  std::string stage;
  const Setting* settings;
  std::vector<std::string> streams;  // The one stream that it is for, if the user named it.
};

class Stage {
 public:
  virtual ~Stage() = default;

  // The settings in force, on one line, for `explain`.
  [[nodiscard]] virtual std::string describe() const = 0;
  [[nodiscard]] virtual Bound bind(const Binding& binding) const = 0;

  // The fields that the user named for this stage to read. The engine passes over streams that cannot have them, and
  // reports those that no stream has.
  [[nodiscard]] virtual std::vector<Path> reads() const { return {}; }
  // The names that a stream leaves under, as far as its name decides that. None, if the stage removes it.
  [[nodiscard]] virtual std::vector<Renaming> rename(const std::string& stream) const { return {{stream}}; }
  // The same as globs, which also stand for the names that its records decide.
  [[nodiscard]] virtual std::vector<std::string> names_after(const std::string& stream) const {
    std::vector<std::string> names;
    for (Renaming& renaming : rename(stream)) names.push_back(std::move(renaming.name));
    return names;
  }
  // Stages that the user has set up inside this one. Each follows it, and applies to the streams whose Stream::rider
  // is its settings.
  [[nodiscard]] virtual std::vector<Rider> riders() const { return {}; }
  // The files that its settings came from, which no output may replace.
  [[nodiscard]] virtual std::vector<std::string> files_read() const { return {}; }
  // Whether users may count on it to keep a value out of sight. Earlier stages are then told to hide_values().
  [[nodiscard]] virtual bool may_redact() const { return true; }
  // From now on, its messages quote no value of a record.
  virtual void hide_values() {}
  // The input has ended without a failure. Throws if it lacked something that the stage was told to expect.
  virtual void finish() const {}
  // What the user should hear of once finish() has passed.
  [[nodiscard]] virtual std::vector<Problem> warnings() const { return {}; }
  // Null unless the user has told it to keep something out of the output.
  virtual Removals* removals() { return nullptr; }
  virtual Ledger* ledger() { return nullptr; }
  virtual Deriver* deriver() { return nullptr; }
};

// A stage as it stands in a pipeline.
struct PlacedStage {
  std::unique_ptr<Stage> stage;
  std::string name;
  std::string place;
  std::vector<std::string> streams;  // Globs; empty for all.
  const Setting* rider = nullptr;    // Set if it applies only to streams with this Stream::rider.
};

}  // namespace distributary
