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
#include "graphs/spread.h"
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

nb::tuple list_files(const Spread& spread, const std::vector<nb::bytes>& inputs) {
  const std::vector<std::string> paths = strings_from(inputs);
  nb::list files;
  std::vector<std::string> left_out;
  for (const auto& [path, size] : without_gil([&] { return spread.list(paths, left_out); }))
    files.append(nb::make_tuple(to_bytes(path), size));
  nb::list others;
  for (const std::string& path : left_out) others.append(to_bytes(path));
  return nb::make_tuple(files, others);
}

nb::dict condense(const Spread& spread, const nb::dict& given) {
  const Precedents precedents = precedents_from(given);
  return precedents_to_python(without_gil([&] { return spread.condense(precedents); }));
}

// `send` gets a committer's number, or None for lines of the reject file.
nb::tuple run_part(const Spread& spread, uint32_t number, bool is_last, const std::vector<nb::bytes>& files,
                   const nb::dict& given, size_t committers, const nb::callable& send, size_t threads) {
  const Part part{number, is_last, strings_from(files)};
  const Precedents precedents = precedents_from(given);
  const auto send_to = [&](std::optional<size_t> committer, std::string_view bytes) {
    const nb::gil_scoped_acquire held;
    send(committer, to_bytes(bytes));
  };
  const Shipping shipping{committers, send_to, [&](std::string_view lines) { send_to(std::nullopt, lines); }};
  const PartReport report = without_gil([&] { return spread.run(part, precedents, shipping, threads); });
  return nb::make_tuple(precedents_to_python(report.precedents), to_bytes(to_wire(report.summary).dump()),
                        to_bytes(report.trace), warnings_to_python(report.warnings),
                        report.failure ? to_python(*report.failure) : nb::none());
}

nb::bytes follow_syncs(const Spread& spread, const std::vector<nb::bytes>& traces) {
  const std::vector<std::string> own = strings_from(traces);
  return to_bytes(without_gil([&] { return spread.follow_syncs(own); }));
}

nb::tuple commit_parcels(const Spread& spread, const nb::iterable& parcels, const nb::bytes& given_syncs) {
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
  const CommitReport report = without_gil([&] { return spread.commit(next_parcel, syncs); });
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

nb::bytes add_up(const std::vector<nb::bytes>& parts, const std::vector<nb::bytes>& commits,
                 const std::vector<nb::bytes>& left_out, double seconds, const nb::callable& warn) {
  Summary whole;
  whole.left_out = strings_from(left_out);
  for (const nb::bytes& part : parts) add_part(whole, summary_from_wire(parse_wire(from_bytes(part))));
  LoadReport report;
  for (const nb::bytes& commit : commits) report.merge(report_from_wire(parse_wire(from_bytes(commit))));
  amend_summary(whole, report);
  warn_of_unwritten(whole, report, [&](const Problem& problem) { warn(to_python(problem)); });
  require_finished_syncs(report);
  return to_bytes(summary_with_state(whole, std::chrono::duration<double>(seconds)).dump());
}

}  // namespace

void bind_spread(nb::module_& module) {
  nb::class_<RejectFile>(module, "RejectFile").def("keep", keep_rejects);
  nb::class_<Spread>(module, "Spread")
      .def_static("plan", plan_spread, nb::arg(), nb::arg().none(), nb::arg())
      .def("__getstate__", [](const Spread& spread) { return to_bytes(spread.text()); })
      .def("__setstate__", [](Spread& spread, const nb::bytes& text) { new (&spread) Spread(from_bytes(text)); })
      .def("files", list_files)
      .def("local_folder",
           [](const Spread& spread) {
             const std::optional<std::string> folder = spread.local_folder();
             return folder ? std::optional(to_bytes(*folder)) : std::nullopt;
           })
      .def("condense", condense)
      .def("run", run_part)
      .def("follow_syncs", follow_syncs)
      .def("open_reject_file", open_reject_file)
      .def("commit", commit_parcels)
      .def_static("add_up", add_up);
}

}  // namespace distributary::python
