#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/flow/reject_file.h"
#include "engine/spread/sync_wire.h"
#include "engine/spread/wire.h"
#include "graphs/python/bindings.h"
#include "graphs/spread_driver.h"
#include "graphs/summary_json.h"

namespace distributary::python {
namespace {

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

std::vector<std::string> strings_from(const std::vector<nb::bytes>& given) {
  std::vector<std::string> own;
  own.reserve(given.size());
  for (const nb::bytes& bytes : given) own.push_back(from_bytes(bytes));
  return own;
}

Precedents precedents_from(const nb::dict& given) {
  Precedents precedents;
  for (const auto [place, text] : given)
    precedents.emplace(nb::cast<MessagePlace>(place), from_bytes(nb::cast<nb::bytes>(text)));
  return precedents;
}

nb::dict precedents_to_python(const Precedents& precedents) {
  nb::dict given;
  for (const auto& [place, text] : precedents) given[nb::cast(place)] = to_bytes(text);
  return given;
}

nb::list warnings_to_python(const std::vector<Problem>& warnings) {
  nb::list given;
  for (const Problem& warning : warnings) given.append(to_python(warning));
  return given;
}

Spread plan_spread(const Pipeline& pipeline, const std::optional<nb::bytes>& path, bool reload) {
  const OutputRequest output{.path = path ? std::optional(from_bytes(*path)) : std::nullopt, .reload = reload};
  return without_gil([&] { return Spread(pipeline, output); });
}

std::unique_ptr<SpreadDriver> drive_spread(const Spread& spread, const std::vector<nb::bytes>& inputs) {
  const std::vector<std::string> paths = strings_from(inputs);
  return without_gil([&] { return std::make_unique<SpreadDriver>(spread, paths); });
}

nb::list list_steps(const SpreadDriver& driver) {
  nb::list steps;
  for (const auto& [step, size] : driver.steps) steps.append(nb::make_tuple(to_bytes(step), size));
  return steps;
}

nb::bytes record_findings(SpreadDriver& driver, const std::vector<nb::bytes>& findings) {
  const std::vector<std::string> own = strings_from(findings);
  return to_bytes(without_gil([&] { return driver.record(own); }));
}

nb::dict condense(const Spread& spread, const nb::dict& given) {
  const Precedents precedents = precedents_from(given);
  return precedents_to_python(without_gil([&] { return spread.condense(precedents); }));
}

// `send` gets a committer's number, or None for lines of the reject file.
nb::tuple run_part(const Spread& spread, uint32_t number, bool is_last, const std::vector<nb::bytes>& steps,
                   const nb::dict& given, size_t committers, const nb::callable& send, size_t threads) {
  const Part part{number, is_last, strings_from(steps)};
  const Precedents precedents = precedents_from(given);
  const auto send_to = [&](std::optional<size_t> committer, std::string_view bytes) {
    const nb::gil_scoped_acquire held;
    send(committer, to_bytes(bytes));
  };
  const Shipping shipping{committers, send_to, [&](std::string_view lines) { send_to(std::nullopt, lines); }};
  const PartReport report = without_gil([&] { return spread.run(part, precedents, shipping, threads); });
  return nb::make_tuple(precedents_to_python(report.precedents), to_bytes(to_wire(report.summary).dump()),
                        to_bytes(report.trace), to_bytes(report.findings), warnings_to_python(report.warnings),
                        report.failure ? to_python(*report.failure) : nb::none());
}

nb::bytes follow_syncs(const Spread& spread, const std::vector<nb::bytes>& traces) {
  const std::vector<std::string> own = strings_from(traces);
  return to_bytes(without_gil([&] { return spread.follow_syncs(own); }));
}

nb::tuple commit_parcels(const Spread& spread, const nb::iterable& parcels, const nb::bytes& given_syncs,
                         const nb::bytes& given_record) {
  nb::iterator next = nb::iter(parcels);
  nb::bytes parcel;
  const auto next_parcel = [&]() -> std::optional<std::string_view> {
    const nb::gil_scoped_acquire held;
    if (next == nb::iterator::sentinel()) return std::nullopt;
    parcel = nb::cast<nb::bytes>(*next);
    ++next;
    return std::string_view(parcel.c_str(), parcel.size());
  };
  const std::string syncs = from_bytes(given_syncs);
  const std::string recorded = from_bytes(given_record);
  const CommitReport report = without_gil([&] { return spread.commit(next_parcel, syncs, recorded); });
  return nb::make_tuple(to_bytes(to_wire(report.tables).dump()), to_bytes(report.rejects),
                        warnings_to_python(report.warnings));
}

void keep_rejects(RejectFile& file, const nb::bytes& lines) {
  file.write({lines.c_str(), lines.size()});
  file.sync();
}

std::unique_ptr<RejectFile> open_reject_file(const Spread& spread) {
  const std::optional<std::string> path = spread.reject_file();
  return path ? std::make_unique<RejectFile>(*path) : nullptr;
}

nb::bytes finish_spread(SpreadDriver& driver, const std::vector<nb::bytes>& parts,
                        const std::vector<nb::bytes>& commits, double seconds) {
  std::vector<Summary> summaries;
  summaries.reserve(parts.size());
  for (const nb::bytes& part : parts) summaries.push_back(summary_from_wire(parse_wire(from_bytes(part))));
  LoadReport report;
  for (const nb::bytes& commit : commits) report.merge(report_from_wire(parse_wire(from_bytes(commit))));
  const Summary whole = without_gil([&] { return driver.finish(summaries, report); });
  return to_bytes(summary_with_state(whole, std::chrono::duration<double>(seconds)).dump());
}

}  // namespace

void bind_spread(nb::module_& module) {
  nb::class_<RejectFile>(module, "RejectFile").def("keep", keep_rejects);
  nb::class_<Spread>(module, "Spread")
      .def_static("plan", plan_spread, nb::arg(), nb::arg().none(), nb::arg())
      .def("__getstate__", [](const Spread& spread) { return to_bytes(spread.text()); })
      .def("__setstate__", [](Spread& spread, const nb::bytes& text) { new (&spread) Spread(from_bytes(text)); })
      .def("drive", drive_spread)
      .def("local_folder",
           [](const Spread& spread) {
             const std::optional<std::string> folder = spread.local_folder();
             return folder ? std::optional(to_bytes(*folder)) : std::nullopt;
           })
      .def("condense", condense)
      .def("run", run_part)
      .def("follow_syncs", follow_syncs)
      .def("open_reject_file", open_reject_file)
      .def("commit", commit_parcels);
  nb::class_<SpreadDriver>(module, "SpreadDriver")
      .def("spread", [](const SpreadDriver& driver) { return driver.spread; })
      .def("steps", list_steps)
      .def("needs_one_committer", &SpreadDriver::needs_one_committer)
      .def("take_warnings", [](SpreadDriver& driver) { return warnings_to_python(driver.take_warnings()); })
      .def("record", record_findings)
      .def("finish", finish_spread);
}

}  // namespace distributary::python
