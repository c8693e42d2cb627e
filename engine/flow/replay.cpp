#include "engine/flow/replay.h"

#include <fmt/core.h>

#include <utility>

#include "engine/flow/emitter.h"
#include "engine/flow/feed.h"
#include "engine/flow/flow_graph.h"
#include "engine/flow/run_state.h"
#include "engine/table/store.h"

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
  if (const std::shared_ptr<TableStore> store = job.sink->tables()) {
    store->warn = controls.warn;
    store->goes_on_after_refusals = job.reject_file.has_value();
  }
  job.sink->start(claims);
  summary.total_input_bytes = source->total_bytes();
  summary.left_out = source->left_out();
  source = job.sink->choose_input(std::move(source), job.load_rules);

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
      if (!emitter.has_skipped_records()) {
        for (const StageScope& scope : state.scopes) scope.finish(controls.warn);
      }
      emitter.send_deferred_activations();
      if (!job.sink->takes_batches()) require_singer(summary);
      job.sink->end_input([&](const Lineage& lineage) {
        return (job.format == InputFormat::singer || lineage.source == job.bare_stream) && state.would_derive(lineage);
      });
    }
  } catch (const Error& failure) {
    clean_up_after(failure, controls, [&] { emitter.close(graph.records_by_stream_id()); });
    clean_up_after(failure, controls, [&] { job.sink->salvage(); });
    if (failure.blame() == Error::Blame::configuration)
      clean_up_after(failure, controls, [&] { job.sink->note_bad_settings(); });
    job.sink->amend(summary);
    throw;
  }
  emitter.close(graph.records_by_stream_id());
  try {
    graph.on_own_threads([&] { job.sink->commit(); });
  } catch (const Error&) {
    job.sink->amend(summary);
    throw;
  }
  job.sink->amend(summary);
}

void clean_up_after(const Error& failure, const RunControls& controls, const std::function<void()>& clean_up) {
  try {
    clean_up();
  } catch (const Error& also) {
    if (std::string_view(also.what()) != failure.what()) controls.warn(also.problems().front());
  }
}

}  // namespace distributary
