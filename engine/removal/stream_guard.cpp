#include "engine/removal/stream_guard.h"

#include <optional>
#include <utility>

#include "engine/base/names.h"

namespace distributary {

StreamGuard::StreamGuard(RemovalPlans& plans, const Stream& stream, std::vector<Miss> misses,
                         const std::vector<std::string>& named)
    : plans_(plans) {
  RemovalAudit& audit = plans.removals.audit();
  for (const Removal& removal : plans.removals.all()) {
    if (removal.target != Removal::Target::member && matches_glob(removal.stream, stream.name))
      proven_by_arrival_.push_back(&audit.evidence(removal, stream, true));
  }
  for (Miss& miss : misses) {
    const Removal& removal = *miss.removal;
    MemberFilter* filter = nullptr;
    const Removal& sought = miss.lacks_stream ? *removal.as_path : removal;
    if (sought.member_pattern) filter = &plans.filter({{&sought}, named}, *stream.schema, stream.name);
    if (miss.lacks_stream || removal.target == Removal::Target::value) plans.also_watch(sought);
    lookouts_.push_back({std::move(miss), &audit.evidence(removal, stream, false), filter});
  }
}

void StreamGuard::declare(Record& record) {
  for (Evidence* evidence : proven_by_arrival_) {
    if (!evidence->is_settled) record.report(plans_.removals.audit().on_match(*evidence, plans_.sink));
  }
}

void StreamGuard::start_epoch(Record& record) {
  epoch_ = record.epoch;
  declare(record);  // A stream that is derived, or has no SCHEMA, is never declared.
  if (RemovalAudit& audit = plans_.removals.audit(); !audit.has_had_record()) record.report(audit.on_record());
}

void StreamGuard::look_out(Record& record, bool is_copy) {
  plans_.watch_new_fields();
  for (Lookout& lookout : lookouts_) {
    if (lookout.reported_in_epoch == record.epoch || lookout.evidence->is_settled.load(std::memory_order_relaxed) ||
        (is_copy && !lookout.miss.cancelled_by.empty()))
      continue;
    std::optional<std::string> found;
    if (lookout.filter == nullptr) {
      found = "";
    } else {
      lookout.filter->visit_within(record.row.root(), [&](const MemberFilter::Verdict& verdict) {
        if (!found && verdict.drops && !verdict.leaves_later) found = dotted(member_path(*verdict.field));
      });
    }
    if (!found) continue;
    lookout.reported_in_epoch = record.epoch;
    record.report(plans_.removals.audit().on_miss(*lookout.evidence, plans_.sink, lookout.miss, *found));
  }
}

}  // namespace distributary
