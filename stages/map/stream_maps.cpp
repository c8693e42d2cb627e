#include "stages/map/stream_maps.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/names.h"
#include "engine/base/unicode.h"
#include "engine/json/settings_json.h"
#include "engine/json/strings.h"
#include "stages/map/expression/expression.h"

namespace distributary {
namespace {

// Meltano's settings lose nulls, so they are also spelled as text.
bool means_null(const Setting& setting) {
  return setting.form == Setting::Form::null || (setting.is_scalar() && setting.text == "__NULL__");
}

bool is_text(const Setting& setting) { return setting.is_scalar() && to_json(setting).is(Kind::string); }

std::optional<MapExpression> read_expression(Options& options, const Setting& setting, MapEntry& entry) {
  if (!is_text(setting)) {
    options.refuse({fmt::format("{} must be an expression in a string, or null", quote(setting.key)),
                    R"(put quotes around it; a text constant needs inner quotes too, as in "'text'")", setting.place});
    return std::nullopt;
  }
  try {
    MapExpression expression{setting.text, setting.place, python::parse(setting.text)};
    entry.mutates = entry.mutates || python::has_effect(expression.tree, python::Effect::mutates);
    return expression;
  } catch (const python::Exception& why) {
    entry.faults.push_back(problem_with(setting.text, setting.place, why));
    return std::nullopt;
  }
}

bool has_fixed_name(const MapEntry& entry) {
  if (entry.alias) return entry.alias->find("stream_name__") == std::string::npos;
  return !entry.removes && (entry.key != entry.pattern || !has_wildcard(entry.key));
}

bool is_empty(const MapEntry& entry) {
  return !entry.edits() && !entry.filter && !entry.alias && !entry.keys && entry.split == nullptr;
}

std::string how_to_keep(const std::string& /*stream*/, const std::string& path) {
  return fmt::format("add \"__keep__\": [{}] to the stream's map", quote(path));
}

}  // namespace

Problem problem_with(const std::string& text, const std::string& place, const std::exception& why) {
  constexpr size_t longest_shown = 300;
  return {fmt::format("in {}: {}", quote(shorten_to(longest_shown, text)), why.what()),
          "docs/expressions.md lists what expressions can do", place};
}

std::vector<const MapExpression*> MapEntry::expressions() const {
  std::vector<const MapExpression*> all;
  if (filter) all.push_back(&*filter);
  for (const Assignment& assignment : assignments) all.push_back(&assignment.expression);
  return all;
}

const Assignment* MapEntry::assignment_for(std::string_view member) const {
  auto found = std::ranges::find(assignments, member, &Assignment::property);
  if (found == assignments.end() && !is_ascii(member))
    found = std::ranges::find(assignments, to_nfc(member), [](const Assignment& one) { return to_nfc(one.property); });
  return found == assignments.end() ? nullptr : &*found;
}

std::vector<std::string> MapEntry::named() const {
  std::vector<std::string> names = kept;
  for (const Assignment& assignment : assignments) names.push_back(assignment.property);
  return names;
}

StreamMaps::StreamMaps(Options& options, bool is_lazy) : is_lazy_(is_lazy), removals_(how_to_keep) {
  options.section("stream_map_config").excuse_other_keys();
  if (options.has("stream_map_config")) config_ = to_json(*options.find("stream_map_config"));
  options.section("stream_maps").excuse_other_keys();
  if (!options.require("stream_maps", "{users: {email: null}}")) return;
  for (const Setting& setting : options.find("stream_maps")->children) {
    if (setting.key == "__else__" && means_null(setting)) {
      keeps_others_ = false;
    } else if (setting.key.starts_with("__")) {
      options.refuse({fmt::format("{} cannot stand among the streams with this value", quote(setting.key)),
                      "here only __else__ is known, and it must be null or __NULL__", setting.key_place});
    } else {
      read_entry(options, setting);
    }
  }
}

void StreamMaps::read_entry(Options& options, const Setting& setting) {
  MapEntry& entry =
      entries_.emplace_back(MapEntry{.key = setting.key, .place = setting.key_place, .pattern = setting.key});
  entry.removes = means_null(setting);
  if (setting.form == Setting::Form::map) {
    for (const Setting& child : setting.children) read_key(options, child, entry);
  } else if (!entry.removes) {
    Problem problem{fmt::format("the map for {} must be an object, or null", quote(setting.key)),
                    "write it as {property: expression}; __alias__ in it renames the stream", setting.place};
    is_text(setting) ? entry.faults.push_back(std::move(problem)) : options.refuse(std::move(problem));
  }
  add_removals(setting, entry);
}

// Only now is it known which streams the entry is for.
void StreamMaps::add_removals(const Setting& setting, MapEntry& entry) {
  using Target = Removal::Target;
  if (entry.removes) {
    removals_.add({.target = Target::stream,
                   .stream = entry.pattern,
                   .member = {},
                   .by = "the removal of a stream",
                   .place = entry.place,
                   .warns_if_unused = false});
  }
  for (const Setting& child : setting.children) {
    if (std::ranges::count(entry.removed_names, child.key) != 0) {
      entry.removals.push_back(removals_.add({Target::member, entry.pattern, parse_path(child.key),
                                              "the removal of " + quote(child.key), child.key_place}));
    } else if (!entry.is_copy && std::ranges::count(entry.assignments, child.key, &Assignment::property) != 0) {
      removals_.add({.target = Target::value,
                     .stream = entry.pattern,
                     .member = {child.key},
                     .by = "the expression for " + quote(child.key),
                     .place = entry.place,
                     .warns_if_unused = false});
    }
  }
}

void StreamMaps::read_key(Options& options, const Setting& setting, MapEntry& entry) {
  const std::string& key = setting.key;
  const bool is_null = setting.form == Setting::Form::null;
  const auto refuse = [&](std::string_view wanted) {
    options.refuse({fmt::format("{} must be {}", key, wanted), "correct it, or leave it out", setting.place});
  };
  if (key == "__alias__" || key == "__source__") {
    if (is_null && key == "__alias__") return;
    if (setting.text.empty()) return refuse("a stream's name");
    (key == "__alias__" ? entry.alias.emplace() : entry.pattern) = setting.text;
    entry.is_copy = entry.is_copy || key == "__source__";
  } else if (key == "__filter__") {
    if (!is_null) entry.filter = read_expression(options, setting, entry);
  } else if (key == "__key_properties__") {
    if (!is_null && (setting.form != Setting::Form::list || !std::ranges::all_of(setting.children, is_text)))
      return refuse("a list of names, or null");
    entry.keys = to_json(setting);
  } else if (key == "__else__") {
    if (!means_null(setting)) return refuse("null or __NULL__");
    entry.keeps_others = false;
  } else if (key == "__split__") {
    if (means_null(setting)) return;
    Setting& split = split_settings_.emplace_back(setting);
    if (setting.is_scalar()) {  // The template alone.
      split.form = Setting::Form::map;
      split.children.emplace_back(setting).key = "stream";
    }
    entry.split = &split;
  } else if (key == "__keep__" && setting.form == Setting::Form::list) {
    if (!std::ranges::all_of(setting.children, &Setting::is_scalar)) return refuse("a list of paths");
    for (const Setting& path : setting.children) entry.kept.push_back(dotted(parse_path(path.text)));
  } else if (means_null(setting)) {
    entry.removed_names.push_back(key);
  } else if (std::optional<MapExpression> expression = read_expression(options, setting, entry)) {
    entry.assignments.push_back({key, std::move(*expression)});
  }
}

std::string StreamMaps::name_from(const MapEntry& entry, const std::string& stream) const {
  if (!entry.alias) return entry.key == entry.pattern ? stream : entry.key;
  // An alias may read the clock, and every worker must still get the same name.
  const std::lock_guard lock(mutex_);
  const auto known = aliases_.find({&entry, stream});
  return known != aliases_.end() ? known->second
                                 : aliases_[{&entry, stream}] = evaluate_alias(*entry.alias, entry.place, stream);
}

std::string StreamMaps::evaluate_alias(const std::string& alias, const std::string& place,
                                       const std::string& stream) const {
  python::Node tree;
  try {
    tree = python::parse(alias);
  } catch (const python::Exception&) {
    return alias;
  }
  python::Heap heap;
  FieldTable fields;
  python::Runtime runtime{.heap = &heap, .fields = &fields};
  python::Frame frame{runtime, nullptr};
  try {
    const python::Value name = python::compile(tree, {&runtime, &heap, &config_, stream, stream}, {})(frame);
    return name.is(python::Type::text) ? std::string(name.text()) : alias;
  } catch (const python::Exception& why) {
    // `users_v2` and `a-b` are names. With one of these in it, it was meant as an expression.
    if (alias.find_first_of("'\"()[]{}+") == std::string::npos) return alias;
    Problem problem = problem_with(alias, place, why);
    problem.remedy = R"(if that is the stream's new name, put inner quotes around it, as in "'name (old)'")";
    throw Error::configuration(problem);
  }
}

// Whether a stream whose name differs in one letter would get the same alias, as shards do under `.split('-')[-1]`.
bool StreamMaps::ignores_part_of(const std::string& stream, const MapEntry& entry, const std::string& name) const {
  if (!entry.alias || has_fixed_name(entry) || name.find(stream) != std::string::npos) return false;
  for (size_t at = 0; at < stream.size(); ++at) {
    if (!is_ascii_letter(stream[at]) && !is_ascii_digit(stream[at])) continue;
    std::string other = stream;
    other[at] = stream[at] == '7'                   ? '8'
                : is_ascii_digit(stream[at])        ? '7'
                : to_ascii_lower(stream[at]) == 'q' ? 'j'
                                                    : 'q';
    try {
      if (matches_glob(entry.pattern, other) && evaluate_alias(*entry.alias, entry.place, other) == name) return true;
    } catch (const Error&) {
      continue;  // No such stream can have an alias.
    }
  }
  return false;
}

MapOutput StreamMaps::output_from(const MapEntry& entry, const std::string& stream) const {
  if (!entry.faults.empty()) throw Error(Error::Blame::configuration, entry.faults);
  MapOutput output{&entry, name_from(entry, stream)};
  output.may_merge =
      ignores_part_of(stream, entry, output.name) || std::ranges::any_of(entries_, [&](const MapEntry& other) {
        const bool takes_other_streams = other.pattern != stream;
        return takes_other_streams && has_fixed_name(other) &&
               (other.alias ? other.alias == entry.alias || other.alias == output.name : other.key == output.name);
      });
  return output;
}

const MapEntry* StreamMaps::primary_entry(const std::string& stream) const {
  const auto last = std::find_if(entries_.rbegin(), entries_.rend(), [&](const MapEntry& entry) {
    return !entry.is_copy && matches_glob(entry.pattern, stream);
  });
  return last == entries_.rend() ? nullptr : &*last;
}

std::vector<Miss> StreamMaps::misses(const Stream& stream) const {
  const bool is_named = std::ranges::any_of(entries_, [&](const MapEntry& entry) {
    return !entry.is_copy && !has_wildcard(entry.pattern) && matches_glob(entry.pattern, stream.name);
  });
  std::vector<Miss> misses = removals_.misses(stream, [&](const Removal& /*removal*/) { return is_named; });
  // Meltano's configs count on a later entry to lift a removal, and an empty entry can have no other purpose.
  const MapEntry* primary = primary_entry(stream.name);
  if (is_lazy_ || primary == nullptr || is_empty(*primary)) return misses;
  for (const Removal* removal : cancelled_removals(stream.name))
    misses.push_back({removal, removal->stream, "the entry " + quote(primary->key)});
  return misses;
}

std::vector<const Removal*> StreamMaps::cancelled_removals(const std::string& stream) const {
  const MapEntry* primary = primary_entry(stream);
  std::vector<const Removal*> cancelled;
  for (const MapEntry& entry : entries_) {
    if (&entry != primary && !entry.is_copy && matches_glob(entry.pattern, stream))
      cancelled.insert(cancelled.end(), entry.removals.begin(), entry.removals.end());
  }
  return cancelled;
}

std::vector<MapOutput> StreamMaps::outputs_of(const std::string& stream) const {
  const MapEntry* primary = primary_entry(stream);
  std::vector<MapOutput> outputs;
  for (const MapEntry& entry : entries_) {
    if (entry.is_copy && matches_glob(entry.pattern, stream)) outputs.push_back(output_from(entry, stream));
  }
  static const MapEntry pass_through{};
  if (primary == nullptr ? keeps_others_ : !primary->removes) {
    outputs.insert(outputs.begin(), output_from(primary == nullptr ? pass_through : *primary, stream))->entry = primary;
  }
  return outputs;
}

std::vector<Problem> StreamMaps::warnings_for(const std::string& stream) const {
  std::vector<Problem> warnings;
  const MapEntry* earlier = nullptr;
  for (const MapEntry& entry : entries_) {
    if (entry.is_copy || !matches_glob(entry.pattern, stream)) continue;
    if (earlier != nullptr) {
      warnings.push_back(
          {fmt::format("for stream {}, the entry {} cancels the earlier entry {}", quote(stream), quote(entry.key),
                       quote(earlier->key)),
           "maps never merge: repeat in the later entry what the earlier one must do, such as removing a property",
           entry.place});
    }
    earlier = &entry;
  }
  return warnings;
}

}  // namespace distributary
