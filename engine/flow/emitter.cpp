#include "engine/flow/emitter.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "engine/json/strings.h"
#include "engine/singer/damaged_line.h"

namespace distributary {
namespace {

constexpr Notice possible_schema{
    "unidentified_lines",
    "a rejected line was too damaged to tell what it was; it may have been a SCHEMA, and then "
    "later records passed under a stale one",
    "look at the line in the reject file"};

std::string times(uint64_t count) { return count == 1 ? "once" : fmt::format("{} times, first here", count); }

}  // namespace

Emitter::Emitter(RunState& state, const RunControls& controls, Summary& summary)
    : state_(state),
      controls_(controls),
      summary_(summary),
      sink_(*state.job.sink),
      activations_(state,
                   {.declare_if_new =
                        [this](const Stream& stream) {
                          if (!state_.sent.any_sent(stream.id)) declare(stream);
                        },
                    .withheld = [this](const std::string& source, bool merged) { on_withheld(source, merged); }}) {
  for (const StageScope& scope : state.scopes) {
    if (Deriver* deriver = scope.stage().deriver()) derivers_.push_back(deriver);
  }
  if (!state.job.reject_file || state.job.rehearsal) return;
  sink_.keep_rejects = [file = rejects_ =
                            std::make_shared<RejectFile>(*state.job.reject_file)](std::string_view lines) {
    file->write(lines);
    file->sync();
  };
}

template <class OnRun, class OnEvent>
void Emitter::in_input_order(const ChunkResults& results, const OnRun& on_run, const OnEvent& on_event) const {
  size_t run = 0;
  const auto runs_up_to = [&](size_t end) {
    while ((run = std::min(state_.sent.next_unsent(results, run), end)) != end) on_run(results.runs[run++]);
  };
  for (const Event& event : results.events) {
    runs_up_to(event.runs_before);
    on_event(event);
  }
  runs_up_to(results.runs.size());
}

std::optional<Failure> Emitter::check(const Chunk& chunk) {
  admitted_.resize(state_.sent.size());
  uint32_t line = 0;
  try {
    in_input_order(
        chunk.results,
        [&](const Run& run) {
          line = run.line;
          if (!admitted_[run.stream_id]) admit(*run.stream);
        },
        [&](const Event& event) {
          line = event.line;
          if (const auto* sighting = std::get_if<Sighting>(&event.what); sighting != nullptr && !has_skipped_records_)
            sighting->watch->check(*sighting);
          if (const auto* checkpoint = std::get_if<Checkpoint>(&event.what)) checkpoint->pass();
          if (const auto* rejection = std::get_if<Rejection>(&event.what);
              rejection != nullptr && chunk.line_number(line) == 1 && !chunk.is_precedent) {
            // Lines from within a file of another format could pass for records.
            if (std::optional<Problem> problem = explain_other_format(rejection->text)) throw Error::data(*problem);
          }
          if (const auto* activation = std::get_if<Activation>(&event.what); activation != nullptr && !sink_.tables()) {
            for (Deriver* deriver : derivers_) deriver->activate(activation->source);
            for (const Stream* stream : activation->recalled) {
              if (!admitted_[stream->id]) admit(*stream);
            }
          }
        });
  } catch (const Error& error) {
    return Failure{line, error};
  }
  return std::nullopt;
}

void Emitter::admit(const Stream& stream) {
  names_.claim(stream);
  sink_.admit(stream);
  for (const Origin* origin = stream.origin.get(); origin != nullptr; origin = origin->previous.get()) {
    origin->deriver->admit(*origin, stream.source);
  }
  admitted_[stream.id] = true;
}

void Emitter::emit(Chunk& chunk) {
  const ChunkResults& results = chunk.results;
  in_precedent_ = chunk.is_precedent;
  save(false);
  if (rejects_) rejects_->write(RejectFile::lines_for(chunk));
  if (rejects_ && results.has_state) rejects_->sync();
  in_input_order(
      results,
      [&](const Run& run) {
        if (state_.sent.is_sent(run)) return;
        sink_.advance(chunk, run.position);
        declare(*run.stream);
      },
      [&](const Event& event) { act_on(chunk, event); });
  sink_.write(chunk);
  if (!std::exchange(in_precedent_, false)) count(chunk);
  if (chunk.skipped != nullptr) count_skipped(chunk);
  if (results.failure) throw results.failure->error.at(chunk.place(results.failure->line));
  if (chunk.read_failure && !results.cut) {
    throw chunk.read_failure->at(chunk.input ? chunk.place(results.lines) : chunk.batch ? chunk.batch->place : "");
  }
  chunk.input->count_lines(results.lines);
  controls_.progress(summary_);
}

void Emitter::count(Chunk& chunk) {
  ChunkResults& results = chunk.results;
  chunk.uncounted.swap(results.runs);
  summary_.written += results.written;
  summary_.filtered += results.filtered;
  summary_.input_bytes += chunk.batch ? 0 : chunk.input_bytes;
  for (const Tally& tally : results.tallies) note(*tally.notice, tally.count, chunk.place(tally.first_line));
  for (const Misfits::Count& misfit : results.misfits.counts()) note(misfit, chunk.place(misfit.first_line));
}

void Emitter::count_skipped(const Chunk& chunk) {
  summary_.already_loaded += chunk.skipped->written;
  summary_.filtered += chunk.skipped->filtered;
  summary_.input_bytes += chunk.batch ? 0 : chunk.input_bytes;
  has_skipped_records_ = has_skipped_records_ || chunk.skipped->written + chunk.skipped->filtered != 0;
}

void Emitter::declare(const Stream& stream) {
  const bool is_new = !state_.sent.any_sent(stream.id);
  state_.sent.note_sent(stream);
  sink_.declare(stream);
  if (!is_new) return;
  ids_in_order_.push_back(stream.id);
  summary_.streams.push_back({stream.name, 0});
  activations_.on_new_stream(stream);
}

void Emitter::act_on(const Chunk& chunk, const Event& event) {
  if (const auto* declaration = std::get_if<Declaration>(&event.what)) {
    sink_.advance(chunk, event.position);
    activations_.on(*declaration);
  } else if (const auto* activation = std::get_if<Activation>(&event.what)) {
    sink_.advance(chunk, event.position);
    activations_.on(*activation, chunk.closing);
  } else if (const auto* warning = std::get_if<Warning>(&event.what)) {
    warn_once(warning->problem);
  } else if (const auto* rejection = std::get_if<Rejection>(&event.what)) {
    activations_.on(*rejection);
    if (in_precedent_) return;
    if (rejection->may_be_unnoticed_schema) note(possible_schema, 1, chunk.place(event.line));
    if (summary_.rejected++ == 0) first_rejection_ = Problem{rejection->problem.cause, "", chunk.place(event.line)};
  }
}

void Emitter::note(const Notice& notice, uint64_t count, const std::string& place) {
  const auto [total, is_new] = summary_.notices.try_emplace(std::string(notice.name), 0);
  total->second += count;
  if (is_new) first_places_.emplace(notice.name, Problem{std::string(notice.what), std::string(notice.remedy), place});
}

void Emitter::note(const Misfits::Count& misfit, const std::string& place) {
  summary_.notices["unmapped_values"] += misfit.values;
  uint64_t& total = summary_.misfits[misfit.table][misfit.type.empty() ? unmapped_column : misfit.column];
  if (total == 0) first_misfits_.emplace_back(misfit.warning(), &total).first.place = place;
  total += misfit.values;
}

void Emitter::on_withheld(const std::string& source, bool merged) {
  if (in_precedent_) return;
  ++summary_.notices["activations_withheld"];
  const std::string cause =
      fmt::format("ACTIVATE_VERSION of stream {} is withheld: it would retire the rows of ", quote(source));
  warn_once(
      merged ? Problem{cause + "the streams that it is merged with",
                       "retire old rows in the destination yourself, or keep the streams apart"}
             : Problem{cause + "rejected records",
                       "repair the rejected lines and replay the archive; until then the target keeps its older rows"});
}

void Emitter::warn_once(const Problem& problem) {
  if (warned_.insert(problem.cause).second) controls_.warn(problem);
}

void Emitter::save(bool now) {
  if (state_.job.rehearsal) return;
  for (Deriver* deriver : derivers_) deriver->save(now);
}

void Emitter::close(const std::vector<uint64_t>& records_by_stream_id) {
  for (size_t stream = 0; stream < ids_in_order_.size(); ++stream) {
    summary_.streams[stream].records = records_by_stream_id[ids_in_order_[stream]];
  }
  for (const auto& [name, first] : first_places_) {
    controls_.warn({fmt::format("{} ({})", first.cause, times(summary_.notices[name])), first.remedy, first.place});
  }
  constexpr size_t most_misfit_warnings = 20;
  for (const auto& [first, count] :
       std::span(first_misfits_).first(std::min(first_misfits_.size(), most_misfit_warnings)))
    controls_.warn({fmt::format("{} ({})", first.cause, times(*count)), first.remedy, first.place});
  if (first_misfits_.size() > most_misfit_warnings) {
    controls_.warn(
        {fmt::format("{} more columns have values in _unmapped_data", first_misfits_.size() - most_misfit_warnings),
         "the summary lists them under misfits"});
  }
  if (first_rejection_) {
    controls_.warn({fmt::format("a line was rejected ({}): {}", times(summary_.rejected), first_rejection_->cause),
                    rejects_ ? "rejected lines are in " + state_.job.reject_file.value_or("") : "",
                    first_rejection_->place});
  }
  if (rejects_) rejects_->sync();
  save(true);
}

}  // namespace distributary
