#include "engine/flow/replay.h"

#include <fmt/core.h>

#include <utility>

#include "engine/flow/emitter.h"
#include "engine/flow/feed.h"
#include "engine/flow/flow_graph.h"
#include "engine/flow/run_state.h"
#include "engine/table/loader.h"

namespace distributary {
namespace {

// Bare records with a `type` pass for messages of an unknown type, which only Singer output keeps.
void require_singer(const Summary& summary) {
  if (!summary.notices.contains(std::string(unknown_message.name)) || !summary.streams.empty() || summary.read() != 0)
    return;
  throw Error::data({"the input has no Singer stream, and its lines have types that Singer does not define",
                     "if they are bare records, set input.format to jsonl (for discover, pass --format jsonl)"});
}

}  // namespace

void replay(const Job& job, std::unique_ptr<Source> source, FileClaims& claims, const RunControls& controls,
            Summary& summary) {
  if (job.reject_file) claims.will_write(*job.reject_file, "the reject file");
  job.sink->start(claims);
  summary.total_input_bytes = source->total_bytes();

  RunState state(job);
  Emitter emitter(state, controls, summary);
  Feed feed(std::move(source));
  FlowGraph graph(state, feed, emitter, controls);
  try {
    graph.run();
    if (!job.input_goes_on) {
      if (const std::string owed = emitter.owed_activations(); !owed.empty()) {
        feed.add_closing_chunk(owed);
        graph.run();
      }
      for (const StageScope& scope : state.scopes) scope.finish(controls.warn);
      emitter.send_deferred_activations();
      if (!job.sink->takes_batches()) require_singer(summary);
    }
  } catch (const Error& failure) {
    clean_up_after(failure, controls, [&] { emitter.close(graph.records_by_stream_id()); });
    clean_up_after(failure, controls, [&] { job.sink->salvage(); });
    job.sink->amend(summary);
    throw;
  }
  emitter.close(graph.records_by_stream_id());
  try {
    job.sink->commit();
  } catch (const Error&) {
    job.sink->amend(summary);
    throw;
  }
  job.sink->amend(summary);
  warn_of_skipped_records(summary, controls);
}

void warn_of_skipped_records(const Summary& summary, const RunControls& controls) {
  if (summary.already_loaded != 0) {
    controls.warn({fmt::format("{} of {} records were skipped, as their tables have had them from the same text before",
                               summary.already_loaded, summary.read()),
                   "pass --reload to load them again"});
  }
  if (const auto doubted = summary.notices.find(Loader::skipped_in_doubt); doubted != summary.notices.end()) {
    controls.warn(
        {fmt::format("{} of the skipped records may be missing from their tables: an earlier run rejected more "
                     "than {} lines of their file, and tables remember no more",
                     doubted->second, Mark::most_gaps),
         "unless you have done so, load the later lines of that run's reject file"});
  }
}

void clean_up_after(const Error& failure, const RunControls& controls, const std::function<void()>& clean_up) {
  try {
    clean_up();
  } catch (const Error& also) {
    if (std::string_view(also.what()) != failure.what()) controls.warn(also.problems().front());
  }
}

}  // namespace distributary
