#include "engine/removal/removals.h"

#include <algorithm>
#include <utility>

#include "engine/base/names.h"
#include "engine/base/present.h"
#include "engine/base/unicode.h"

namespace distributary {
namespace {

// Taps put a database's schema before a table's name, so `users` is like `public-users`.
Path stream_path(std::string name) {
  std::ranges::replace(name, '-', '.');
  return parse_path(name);
}

bool takes_in(const std::vector<std::string>& globs, const std::string& stream) {
  return globs.empty() ||
         std::ranges::any_of(globs, [&](const std::string& glob) { return matches_glob(glob, stream); });
}

// What a user may have written in place of one stream's name.
class OtherNames {
 public:
  OtherNames(const Stream& stream, std::vector<std::string> later)
      : stream_(stream), spelled_(stream_path(stream.name), {}), later_(std::move(later)) {
    // A name that comes from the records alone could be any other stream's.
    if (stream.schema->knowledge() != Schema::Knowledge::inferred) std::erase(later_, "*");
  }

  [[nodiscard]] bool has_misspelt(const NamePattern& written) const {
    return written.compare(spelled_) != Likeness::none;
  }
  [[nodiscard]] bool has_earlier(const std::string& written) const {
    return matches_glob(written, stream_.source) || (stream_.origin && matches_glob(written, stream_.origin->parent));
  }
  [[nodiscard]] bool has_later(const std::string& written) const {
    return std::ranges::any_of(later_, [&](const std::string& name) { return matches_glob(name, written); });
  }

 private:
  const Stream& stream_;
  SpelledPath spelled_;
  std::vector<std::string> later_;
};

// Brackets, as in `use[r]`, are how a user says that a name is right.
bool is_confirmed(const std::string& written) { return written.find('[') != std::string::npos; }

}  // namespace

const NamePattern& Removals::set_member_pattern(Removal& removal) {
  const NamePattern& pattern = removal.member_pattern.emplace(removal.member, removal.may_be_glob, namings());
  if (pattern.is_glob() || std::ranges::any_of(pattern.name().flat_key, is_ascii_digit))
    ignores_numbered_names_ = false;
  return pattern;
}

void Removals::add_reading_as_path(Removal& removal) {
  Removal& as_path = as_paths_.emplace_back(removal);
  as_path.target = Removal::Target::member;
  as_path.member.insert(as_path.member.begin(), removal.stream);
  set_member_pattern(as_path);
  removal.as_path = &as_path;
}

void Removals::surround(Surroundings surroundings) {
  surroundings_ = std::move(surroundings);
  surroundings_.namings.may_arrive_flat = true;
  audit_.stage_streams = surroundings_.stages.front().streams;
  ignores_numbered_names_ =
      namings().earlier.empty() && std::ranges::count(namings().later, "", &FlatNamings::Naming::separator) == 0;
  for (Removal& removal : all_) {
    removal.stream_pattern.emplace(stream_path(removal.stream), true, FlatNamings());
    if (removal.may_lack_stream && removal.stream != "*") add_reading_as_path(removal);
    if (removal.target == Removal::Target::stream) continue;
    const NamePattern& pattern = set_member_pattern(removal);
    if (removal.is_trusted && removal.is_from_catalog && namings().earlier.empty()) {
      listed_by_key_[pattern.name().flat_key].insert(dotted(removal.member));
      listed_names_.insert(dotted(removal.member));
    } else if (removal.target == Removal::Target::member) {
      searched_.push_back(&removal);
    }
  }
}

bool Removals::may_concern(const SpelledPath& member) const {
  const auto listed = listed_by_key_.find(member.flat_key);
  const auto is_listed = [&](const std::string& name) { return name != member.text && listed_names_.contains(name); };
  const auto is_listed_object = [&](const SpelledPath& object) { return listed_by_key_.contains(object.flat_key); };
  return (listed != listed_by_key_.end() && listed->second != std::set{member.text}) ||
         std::ranges::any_of(member.opened, is_listed_object) || std::ranges::any_of(member.columns, is_listed) ||
         std::ranges::any_of(searched_, [&](const Removal* removal) {
           const NamePattern& pattern = *removal->member_pattern;
           return pattern.compare(member) != Likeness::none || pattern.leads_into(member);
         });
}

void Removals::add_later_settings(const std::string& stream, RemovalChoice& choice) const {
  for (const Surroundings::Key& key : surroundings_.keys) {
    if (!takes_in(key.streams, stream)) continue;
    choice.key_columns.insert(choice.key_columns.end(), key.columns.begin(), key.columns.end());
    choice.described.insert(choice.described.end(), key.described.begin(), key.described.end());
  }
  choice.may_imply_key = surroundings_.ends_in_tables && choice.key_columns.empty();
  for (const PlacedStage& later : surroundings_.stages.subspan(1)) {
    if (!takes_in(later.streams, stream)) continue;
    for (const Path& path : later.stage->reads()) choice.named.push_back(dotted(path));
    const Removals* theirs = later.stage->removals();
    if (theirs == nullptr) continue;
    for (const Removal& removal : theirs->all()) {
      if (removal.target == Removal::Target::member && matches_glob(removal.stream, stream))
        choice.later.push_back(&removal);
    }
  }
}

std::vector<std::string> Removals::follow(const std::string& stream, std::vector<std::string>& all) const {
  std::vector<std::string> names{stream};
  for (const PlacedStage& placed : surroundings_.stages) {
    for (const std::string& name : std::exchange(names, {})) {
      for (const std::string& next :
           takes_in(placed.streams, name) ? placed.stage->names_after(name) : std::vector{name}) {
        names.push_back(next);
        if (next != name) all.push_back(next);
      }
    }
  }
  return names;
}

std::vector<std::string> Removals::later_names(const std::string& stream) const {
  std::vector<std::string> all;
  follow(stream, all);
  return all;
}

std::optional<std::string> Removals::last_name(const std::string& stream) const {
  std::vector<std::string> all;
  const std::vector<std::string> names = follow(stream, all);
  return names.empty() || has_wildcard(names.front()) ? std::nullopt : std::optional(names.front());
}

std::vector<Miss> Removals::misses(const Stream& stream, const std::function<bool(const Removal&)>& is_named) const {
  const OtherNames others(stream, later_names(stream.name));
  const bool is_only_stream = stream.schema->knowledge() == Schema::Knowledge::inferred && !stream.origin &&
                              !surroundings_.infers_singer_streams;
  std::vector<Miss> misses;
  for (const Removal& removal : all_) {
    if (removal.is_from_catalog || is_confirmed(removal.stream) || matches_glob(removal.stream, stream.name)) continue;
    // Removing a stream and keeping what was made of it is no mistake.
    const bool follows_renaming = removal.target != Removal::Target::stream;
    const bool is_alike = others.has_misspelt(present(removal.stream_pattern)) ||
                          (follows_renaming && others.has_earlier(removal.stream));
    if ((is_alike && !is_named(removal)) || (follows_renaming && others.has_later(removal.stream)))
      misses.push_back({&removal, removal.stream});
    // Where there are several streams, the one that it names may still come.
    if (removal.as_path != nullptr && is_only_stream)
      misses.push_back({.removal = &removal, .written = removal.stream, .lacks_stream = true});
  }
  return misses;
}

std::vector<Miss> Removals::misses_outside(const Stream& stream) const {
  const OtherNames others(stream, later_names(stream.name));
  std::vector<Miss> misses;
  for (const std::string& written : surroundings_.stages.front().streams) {
    const bool is_alike = others.has_misspelt({stream_path(written), true, {}}) || others.has_earlier(written) ||
                          others.has_later(written);
    if (!is_alike || is_confirmed(written)) continue;
    for (const Removal& removal : all_) {
      if (matches_glob(removal.stream, stream.name) || matches_glob(removal.stream, written))
        misses.push_back({&removal, written});
    }
  }
  return misses;
}

}  // namespace distributary
