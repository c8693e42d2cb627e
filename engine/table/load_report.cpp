#include "engine/table/load_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "engine/json/strings.h"
#include "engine/table/history/entry.h"

namespace distributary {
namespace {

TableReport total_of(const LoadReport& report) {
  TableReport total;
  for (const auto& [stream, table] : report) total.add(table);
  return total;
}

template <class Count>
std::string first_stream_with(const LoadReport& report, Count count) {
  return quote(std::ranges::find_if(report, [&](const auto& table) { return table.second.*count != 0; })->first);
}

}  // namespace

void TableReport::add(const TableReport& later) {
  rows += later.rows;
  superseded += later.superseded;
  outdated += later.outdated;
  already_loaded += later.already_loaded;
  in_doubt += later.in_doubt;
  refused += later.refused;
  withheld += later.withheld;
  if (!first_refusal) first_refusal = later.first_refusal;
  if (later.unfinished) unfinished = later.unfinished;
}

void amend_summary(Summary& summary, const LoadReport& report) {
  for (auto& [name, records] : summary.streams) {
    if (const auto table = report.find(name); table != report.end()) records -= table->second.unwritten();
  }
  const TableReport total = total_of(report);
  // A map's copies are rows of their own, but count as one record.
  const auto recount = [&](uint64_t& as, uint64_t rows) {
    rows = std::min(rows, summary.written);
    summary.written -= rows;
    as += rows;
  };
  recount(summary.rejected, total.refused);
  recount(summary.superseded, total.superseded);
  recount(summary.already_loaded, total.already_loaded);
  for (const auto& [name, count] :
       {std::pair("skipped_in_doubt", total.in_doubt), std::pair("old_versions", total.outdated),
        std::pair("activations_withheld", total.withheld)}) {
    if (count != 0) summary.notices[name] += count;
  }
}

void uncount_uncommitted(Summary& summary, const LoadReport& report) {
  uint64_t stored = 0;
  for (auto& [name, records] : summary.streams) {
    const auto table = report.find(name);
    stored += records = table != report.end() ? table->second.rows - table->second.unwritten() : 0;
  }
  summary.written = std::min(summary.written, stored);
}

void warn_of_unwritten(const LoadReport& report, const std::function<void(const Problem&)>& warn) {
  const TableReport total = total_of(report);
  if (total.in_doubt != 0) {
    warn({fmt::format("{} of the skipped records may be missing from their tables: an earlier run rejected more "
                      "than {} lines of their file, and tables remember no more",
                      total.in_doubt, Gaps::most_listed),
          "unless you have done so, load the later lines of that run's reject file"});
  }
  if (total.outdated != 0) {
    warn({fmt::format("{} records were superseded, as their version is older than their table's; stream {} has some",
                      total.outdated, first_stream_with(report, &TableReport::outdated)),
          "to go back to an older version, use mode replace"});
  }
  if (const std::optional<Problem>& first = total.first_refusal) {
    warn({fmt::format("the destination refused {} records, such as this: {}", total.refused, first->cause),
          "their lines are in the reject file", first->place});
  }
  if (total.withheld != 0) {
    warn({fmt::format("ACTIVATE_VERSION of stream {} is withheld: it would retire the rows of rejected records",
                      first_stream_with(report, &TableReport::withheld)),
          "repair the rejected lines and replay the archive; until then the target keeps its older rows"});
  }
}

void require_finished_syncs(const LoadReport& report) {
  const auto is_unfinished = [](const auto& table) { return table.second.unfinished.has_value(); };
  const auto first = std::ranges::find_if(report, is_unfinished);
  if (first == report.end()) return;
  Problem problem = first->second.unfinished.value_or(Problem());
  if (const auto others = std::ranges::count_if(report, is_unfinished) - 1; others != 0)
    problem.cause += fmt::format(", as in {} more table{}", others, others == 1 ? "" : "s");
  throw Error::data(std::move(problem));
}

}  // namespace distributary
