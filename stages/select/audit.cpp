#include "stages/select/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "engine/base/names.h"
#include "engine/base/unicode.h"
#include "engine/json/strings.h"

namespace distributary {
namespace {

constexpr const char* no_streams = "check the input: no stream reached this stage";

bool has_look_alike(const std::string& name, const std::vector<std::string>& candidates) {
  const NamePattern pattern(parse_path(name), false, {});
  return std::ranges::any_of(candidates, [&](const std::string& other) {
    const SpelledPath spelled(parse_path(other), {});
    return spelled.parts.size() == pattern.name().parts.size() && pattern.compare(spelled) != Likeness::none;
  });
}

Problem missing_property(const SoughtStream& stream, const std::string& path) {
  const Demand& demand = stream.properties.at(path).demand;
  std::vector<std::string> present(stream.other_properties.begin(), stream.other_properties.end());
  for (const auto& [other, property] : stream.properties) {
    if (property.found) present.push_back(other);
  }
  return {fmt::format("{} names the property {}, which stream {} does not have", demand.by, quote(path),
                      quote(demand.stream)),
          suggest(path, present), demand.place};
}

}  // namespace

void SoughtStream::note_first_record(const std::vector<std::string>& member_names) {
  if (had_record.exchange(true)) return;
  for (const auto& [path, property] : properties) {
    if (property.found || property.demand.strength != Demand::Strength::firm) continue;
    if (has_look_alike(path, {other_properties.begin(), other_properties.end()}))
      throw Error::configuration(missing_property(*this, path));
  }
  for (const std::string& name : member_names) {
    if (!properties.contains(to_nfc(name))) other_properties.insert(name);
  }
}

Audit::Audit(const std::vector<Demand>& demands, std::string place) : place_(std::move(place)) {
  for (const Demand& demand : demands) {
    const auto [stream, is_new] = sought_.try_emplace(to_nfc(demand.stream));
    if (is_new) stream->second.demand = demand;
    if (demand.property) stream->second.properties[to_nfc(*demand.property)].demand = demand;
  }
}

SoughtStream* Audit::sought(const std::string& stream) {
  const auto found = sought_.find(to_nfc(stream));
  return found == sought_.end() ? nullptr : &found->second;
}

void Audit::note_stream(const std::string& name, bool selected, const Outline& declared) {
  selected_[to_nfc(name)] = selected;
  SoughtStream* stream = sought(name);
  if (stream == nullptr || stream->properties.empty()) return;
  declared.visit([&](const Path& path, const Outline& /*member*/) {
    if (const auto property = stream->properties.find(comparable(path)); property != stream->properties.end()) {
      property->second.found = true;
    } else {
      stream->other_properties.insert(comparable(path));
    }
    return true;
  });
}

std::optional<Problem> Audit::explain_absence(const Demand& demand) const {
  const bool must_exist = demand.strength != Demand::Strength::unless_absent;
  std::vector<std::string> others;
  for (const auto& [name, selected] : selected_) {
    if (must_exist || (selected && !sought_.contains(name))) others.push_back(name);
  }
  if (!must_exist && !has_look_alike(demand.stream, others)) return std::nullopt;
  std::string remedy = others.empty() ? no_streams : suggest(demand.stream, others);
  if (std::ranges::any_of(others, [&](const std::string& name) { return name.starts_with(demand.stream + '.'); }))
    remedy += R"(; in a pattern, write a dot within a stream's name as \.)";
  return Problem{
      fmt::format("{} names the stream {}, which the archive does not have", demand.by, quote(demand.stream)), remedy,
      demand.place};
}

void Audit::finish() const {
  constexpr size_t most_reported = 20;
  std::vector<Problem> problems;
  for (const auto& [name, stream] : sought_) {
    if (problems.size() == most_reported) break;
    if (!selected_.contains(name)) {
      if (std::optional<Problem> problem = explain_absence(stream.demand)) problems.push_back(std::move(*problem));
      continue;
    }
    std::optional<std::string> missing_parent;
    for (const auto& [path, property] : stream.properties) {
      if (property.found || problems.size() == most_reported || (missing_parent && path.starts_with(*missing_parent)))
        continue;
      problems.push_back(missing_property(stream, path));
      missing_parent = path + '.';
    }
  }
  if (problems.empty() && std::ranges::count(selected_ | std::views::values, true) == 0) {
    problems.push_back({"none of the archive's streams is selected",
                        selected_.empty() ? no_streams
                                          : "distributary discover lists them; the first by name is " +
                                                quote(selected_.begin()->first),
                        place_});
  }
  if (!problems.empty()) throw Error(Error::Blame::configuration, std::move(problems));
}

}  // namespace distributary
