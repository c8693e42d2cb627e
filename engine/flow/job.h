// What the engine is asked to do.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "distributary/run.h"
#include "engine/schema/schema.h"
#include "engine/stage/sink.h"
#include "engine/stage/source.h"
#include "engine/stage/stage.h"

namespace distributary {

// Good for one run, as stages and sinks hold its state.
struct Job {
  std::vector<PlacedStage> stages;
  std::unique_ptr<Sink> sink;
  InputFormat format = InputFormat::singer;
  std::string bare_stream;                 // The stream of the records, unless the format is Singer.
  SchemaPtr missing_schema;                // Given to a stream that has had no SCHEMA. Null makes its records bad.
  std::optional<std::string> reject_file;  // Without one, the first bad record ends the run.
  LoadRules load_rules;
  bool rehearsal = false;            // Write neither the reject file nor what stages keep between runs.
  bool has_skipped_records = false;  // In another run over the same archive.
  bool input_goes_on = false;        // In another run, which does what is due at the end.
};

}  // namespace distributary
