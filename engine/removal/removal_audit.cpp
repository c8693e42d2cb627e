#include "engine/removal/removal_audit.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/look_alike.h"
#include "engine/base/names.h"
#include "engine/base/present.h"
#include "engine/json/strings.h"
#include "engine/removal/removals.h"
#include "engine/stage/load_memory.h"
#include "engine/table/store.h"

namespace distributary {
namespace {

// These two are stored with tables, so their wording is a format.
std::string fact_of(const Removal& removal) { return "had " + spelling_key(dotted(removal.member)); }
std::string fact_of(const Removal& removal, const std::string& stream) { return fact_of(removal) + " in " + stream; }

bool is_recalled(Sink& sink, const std::string& source, const std::string& fact) {
  LoadMemory* memory = sink.memory();
  return memory != nullptr && memory->recalls(source, fact);
}

// A load from before the removal was written has left a column.
bool has_column_for(const Removal& removal, Sink& sink, const std::string& stream) {
  const std::shared_ptr<TableStore> store = sink.tables();
  const TablePtr table = store && store->is_open() ? store->find(stream) : nullptr;
  for (uint32_t column = 0; table && column < table->size(); ++column) {
    if (present(removal.member_pattern).compare({Path{(*table)[column].name}, {}}) >= Likeness::other_spelling)
      return true;
  }
  return false;
}

}  // namespace

Evidence& RemovalAudit::evidence(const Removal& removal, const Stream& stream, bool is_applied) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = evidence_.try_emplace({&removal, stream.name, stream.source, is_applied});
  Evidence& evidence = entry->second;
  if (is_new)
    std::tie(evidence.removal, evidence.stream, evidence.source) = std::tuple(&removal, stream.name, stream.source);
  return evidence;
}

void RemovalAudit::excuse(const std::vector<const Removal*>& removals) {
  const std::lock_guard lock(mutex_);
  excused_.insert(removals.begin(), removals.end());
}

Checkpoint RemovalAudit::on_record() {
  return {[this] { had_record_ = true; }, &had_record_};
}

Checkpoint RemovalAudit::on_match(Evidence& evidence, Sink& sink) {
  return {[this, &evidence, &sink] { settle(evidence, sink); }, &evidence};
}

void RemovalAudit::settle(Evidence& evidence, Sink& sink) {
  if (evidence.is_settled.exchange(true)) return;
  const Removal& removal = *evidence.removal;
  LoadMemory* memory = sink.memory();
  const bool is_new = in_source_.emplace(&removal, evidence.source).second;
  if (is_new && memory != nullptr && removal.target == Removal::Target::member)
    memory->remember(evidence.source, fact_of(removal));
  const auto prove = [&](const std::string& written) {
    if (!matches_glob(written, evidence.stream) || !under_name_.emplace(&removal, written).second) return;
    if (memory != nullptr && written != "*") memory->remember(evidence.source, fact_of(removal, written));
  };
  prove(removal.stream);
  std::ranges::for_each(stage_streams, prove);
}

Checkpoint RemovalAudit::on_look_alike(Evidence& evidence, Sink& sink, std::string path,
                                       std::optional<std::string> table) {
  const auto check = [this, &evidence, &sink, path = std::move(path), table = std::move(table)] {
    const Removal& removal = *evidence.removal;
    if (in_source_.contains({&removal, evidence.source}) || is_recalled(sink, evidence.source, fact_of(removal)) ||
        (table && has_column_for(removal, sink, *table)))
      return settle(evidence, sink);
    throw Error::configuration({fmt::format("stream {} has the member {}, which {} resembles but does not remove",
                                            quote(evidence.stream), quote(path), removal.by),
                                fmt::format("correct it at {}; or, if that member may be stored, {}", removal.place,
                                            how_to_keep_(evidence.stream, path))});
  };
  return {check, &evidence};
}

Checkpoint RemovalAudit::on_miss(Evidence& evidence, Sink& sink, const Miss& miss, std::string path) {
  const auto check = [this, &evidence, &sink, miss, path = std::move(path)] {
    if (evidence.is_settled) return;
    const std::string fact = fact_of(*miss.removal, miss.written);
    // If the name is the stream's own in the input, an earlier load proves nothing about this stage.
    const auto was_loaded = [&] {
      return !matches_glob(miss.written, evidence.source) &&
             (is_recalled(sink, miss.written, fact) || is_recalled(sink, evidence.source, fact));
    };
    if (!miss.cancelled_by.empty() || !(under_name_.contains({miss.removal, miss.written}) || was_loaded()))
      throw Error::configuration(explain(evidence, miss, path));
    evidence.is_settled = true;
  };
  return {check, &evidence};
}

Problem RemovalAudit::explain(const Evidence& evidence, const Miss& miss, const std::string& path) const {
  const Removal& removal = *miss.removal;
  const std::string stream = quote(evidence.stream);
  const std::string found = removal.target == Removal::Target::stream && !miss.lacks_stream
                                ? fmt::format("stream {} has records", stream)
                                : fmt::format("stream {} has the member {}", stream, quote(path));
  if (!miss.cancelled_by.empty()) {
    return {fmt::format("{}, but {} cancels {}", found, miss.cancelled_by, removal.by),
            fmt::format("maps never merge, so repeat the removal of {} there; or, if that member may be stored, {}",
                        removal.place, how_to_keep_(evidence.stream, path))};
  }
  if (miss.lacks_stream) {
    return {fmt::format("{}, but {} takes {} for the name of a stream", found, removal.by, quote(miss.written)),
            fmt::format("write {} at {}; or, if that member may be stored, {}",
                        quote("!*." + escaped_dotted(removal.as_path->member)), removal.place,
                        how_to_keep_(evidence.stream, path))};
  }
  const bool is_in_stage = std::ranges::count(stage_streams, miss.written) != 0;
  return {fmt::format("{}, but {} is set for {}, which is not its name at this stage", found, removal.by,
                      quote(miss.written)),
          fmt::format("write {} {}; or, if another stream is meant, put one letter of that name in [ ]", stream,
                      is_in_stage ? "in the stage's streams" : "at " + removal.place)};
}

std::vector<Problem> RemovalAudit::warnings(const std::deque<Removal>& removals) const {
  std::vector<Problem> warnings;
  for (const Removal& removal : removals) {
    if (!had_record_ || removal.is_trusted || !removal.warns_if_unused || excused_.contains(&removal) ||
        under_name_.contains({&removal, removal.stream}))
      continue;
    warnings.push_back({fmt::format("{} matched nothing in this input", removal.by),
                        "check its spelling, and its stream's, if the input should have had that", removal.place});
  }
  return warnings;
}

}  // namespace distributary
