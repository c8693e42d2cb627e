#include "stages/select/patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "engine/table/table.h"

namespace distributary {
namespace {

struct Pattern {
  std::string text;
  std::string place;
  bool excludes;
  std::string stream;
  Path member;
  std::string property;  // The same, dotted.
  const Removal* removal = nullptr;

  [[nodiscard]] bool is_whole_stream() const { return property == "*"; }
  [[nodiscard]] bool spells_out(const Path& parent) const {
    return parent.empty() || property.starts_with(comparable(parent) + '.');
  }

  // Meltano's wildcards never see the inside of an array, so only a pattern that spells the array out does.
  [[nodiscard]] bool matches(const Path& path, size_t array_depth) const {
    return matches_glob(property, dotted(path)) &&
           spells_out({path.begin(), path.begin() + static_cast<std::ptrdiff_t>(array_depth)});
  }
};

Pattern parse_pattern(const std::string& text, const std::string& place) {
  const bool excludes = text.starts_with('!');
  const Path parts = parse_path(to_nfc(text.substr(excludes ? 1 : 0)));
  const Path path = parts.size() == 1 ? Path{"*"} : Path(parts.begin() + 1, parts.end());
  return {text, place, excludes, parts[0], path, dotted(path)};
}

Removal removal_by(const Pattern& pattern) {
  // Brackets, as in `car[d]`, are how a user says that a name is right and may be absent.
  return {.target = pattern.is_whole_stream() ? Removal::Target::stream : Removal::Target::member,
          .stream = pattern.stream,
          .member = pattern.is_whole_stream() ? Path() : pattern.member,
          .by = "the pattern " + quote(pattern.text),
          .place = pattern.place,
          .may_be_glob = true,
          .is_trusted = pattern.property.find('[') != std::string::npos,
          .warns_if_unused = pattern.stream.find('[') == std::string::npos,
          .may_lack_stream = true};
}

std::string pattern_to_keep(const std::string& stream, const std::string& path) {
  return "add the pattern " + quote(escaped_dotted({stream}) + '.' + path);
}

class PatternRules final : public MemberRules {
 public:
  PatternRules(const std::vector<Pattern>& patterns, std::string stream, const Schema& schema)
      : stream_(std::move(stream)) {
    for (const Pattern& pattern : patterns) {
      if (matches_glob(pattern.stream, stream_)) (pattern.excludes ? exclusions_ : inclusions_).push_back(&pattern);
    }
    for (const char* list : {"key_properties", "bookmark_properties"}) {
      for (std::string& name : names_in(schema.message()[list])) automatic_.insert(std::move(name));
    }
  }

  [[nodiscard]] bool keeps(const Member& member) const override {
    return automatic_.contains(member.path.front()) || follows_parent(member) || is_included(member) ||
           leads_to_included(member) || types_included(member);
  }

  [[nodiscard]] bool may_drop_undeclared_within(const Path& path) const override {
    return std::ranges::none_of(inclusions_, &Pattern::is_whole_stream) && picks_within(path);
  }

  [[nodiscard]] RemovalChoice removals() const override {
    RemovalChoice choice{.kept = {automatic_.begin(), automatic_.end()}};
    for (const Pattern* pattern : exclusions_) choice.removals.push_back(pattern->removal);
    for (const Pattern* pattern : inclusions_) {
      if (!has_wildcard(pattern->property)) choice.named.push_back(pattern->property);
    }
    return choice;
  }

  [[nodiscard]] std::vector<Problem> warnings() const override {
    std::vector<Problem> warnings;
    for (const Pattern* pattern : exclusions_) {
      if (std::ranges::count(automatic_, pattern->property, to_nfc) == 0) continue;
      warnings.push_back({fmt::format("the property {} of stream {} stays in spite of {}, as it is a key or a bookmark",
                                      quote(pattern->property), quote(stream_), quote(pattern->text)),
                          "to remove it all the same, delete it from a catalog's schema", pattern->place});
    }
    return warnings;
  }

 private:
  using Patterns = std::vector<const Pattern*>;

  static bool any_matches(const Patterns& patterns, const Path& path, size_t array_depth) {
    return std::ranges::any_of(patterns, [&](const Pattern* pattern) { return pattern->matches(path, array_depth); });
  }

  // A type hint stays with the member or object that it is for.
  [[nodiscard]] bool types_included(Member hint) const {
    std::string& name = hint.path.back();
    if (!name.starts_with(hint_prefix)) return name == object_hint;
    name.erase(0, hint_prefix.size());
    return (hint.path.size() == 1 && automatic_.contains(name)) || is_included(hint) || picks_within(hint.path);
  }

  [[nodiscard]] bool picks_within(const Path& parent) const {
    return std::ranges::any_of(inclusions_, [&](const Pattern* pattern) { return pattern->spells_out(parent); });
  }

  // Where nothing is declared, patterns that pick among the members would otherwise mean nothing.
  [[nodiscard]] bool follows_parent(const Member& member) const {
    return member.declared == nullptr &&
           (member.has_declared_siblings || !picks_within({member.path.begin(), member.path.end() - 1}));
  }

  // Itself, or an object or array that it is in.
  [[nodiscard]] bool is_included(const Member& member) const {
    for (Path path = member.path; !path.empty(); path.pop_back()) {
      if (any_matches(inclusions_, path, path.size() > member.array_depth ? member.array_depth : 0)) return true;
    }
    return false;
  }

  [[nodiscard]] bool leads_to_included(const Member& member) const {
    if (picks_within(member.path)) return true;
    return member.declared != nullptr && std::ranges::any_of(member.declared->members(), [&](const Outline& declared) {
             const Member child = member.child(declared.name(), declared.in_elements());
             return any_matches(inclusions_, child.path, child.array_depth) || leads_to_included(child);
           });
  }

  std::string stream_;
  Patterns inclusions_;
  Patterns exclusions_;
  std::set<std::string> automatic_;
};

class PatternSelection final : public Selection {
 public:
  explicit PatternSelection(std::vector<Pattern> patterns)
      : Selection(pattern_to_keep), patterns_(std::move(patterns)) {
    for (Pattern& pattern : patterns_) {
      if (pattern.excludes) pattern.removal = removals.add(removal_by(pattern));
    }
  }

  [[nodiscard]] std::string describe() const override {
    std::string text = "patterns";
    for (const Pattern& pattern : patterns_) text += ' ' + quote(pattern.text);
    return text;
  }

  [[nodiscard]] std::optional<std::string> name_of(const std::string& stream) const override {
    const bool included = std::ranges::any_of(
        patterns_, [&](const Pattern& pattern) { return !pattern.excludes && matches_glob(pattern.stream, stream); });
    return included && !is_excluded(stream) ? std::optional(stream) : std::nullopt;
  }

  [[nodiscard]] std::unique_ptr<MemberRules> rules_for(const std::string& stream, const Schema& schema) const override {
    return std::make_unique<PatternRules>(patterns_, stream, schema);
  }

  [[nodiscard]] std::vector<Demand> demands() const override {
    std::vector<Demand> demands;
    for (const Pattern& pattern : patterns_) {
      if (pattern.excludes || has_wildcard(pattern.stream)) continue;
      Demand demand{pattern.stream, std::nullopt, "the pattern " + quote(pattern.text), pattern.place};
      if (!name_of(pattern.stream)) {
        demand.strength = Demand::Strength::unless_absent;
      } else if (!has_wildcard(pattern.property)) {
        demand.property = pattern.property;
      }
      demands.push_back(std::move(demand));
    }
    return demands;
  }

  // `["events", "!event.email"]` is a mistake for certain, as nothing selects "event".
  [[nodiscard]] bool tells_apart(const std::string& stream, const Removal& removal) const override {
    const auto names_stream = [&](const Pattern& pattern) {
      return !pattern.excludes && !has_wildcard(pattern.stream) && matches_glob(pattern.stream, stream);
    };
    const bool is_of_use = removal.target == Removal::Target::stream || name_of(removal.stream);
    return is_of_use && std::ranges::any_of(patterns_, names_stream);
  }

  [[nodiscard]] bool can_select_a_stream() const {
    return std::ranges::any_of(patterns_, [&](const Pattern& pattern) {
      return !pattern.excludes && (has_wildcard(pattern.stream) || !is_excluded(pattern.stream));
    });
  }

 private:
  [[nodiscard]] bool is_excluded(const std::string& stream) const {
    return std::ranges::any_of(patterns_, [&](const Pattern& pattern) {
      return pattern.excludes && pattern.is_whole_stream() && matches_glob(pattern.stream, stream);
    });
  }

  std::vector<Pattern> patterns_;
};

}  // namespace

std::unique_ptr<Selection> select_by_patterns(Options& options) {
  const std::optional<std::vector<std::string>> texts = options.texts("patterns");
  if (!texts) return std::make_unique<PatternSelection>(std::vector{parse_pattern("*.*", options.place())});

  const Setting& list = *options.find("patterns");
  std::vector<Pattern> patterns;
  for (const std::string& text : *texts) {
    const Setting& item = list.is_scalar() ? list : list.children[patterns.size()];
    const Pattern& pattern = patterns.emplace_back(parse_pattern(text, item.place));
    if (pattern.stream.empty() || pattern.property.empty()) {
      options.refuse(
          {fmt::format("the pattern {} lacks a {}", quote(text), pattern.stream.empty() ? "stream" : "property"),
           R"(write STREAM or STREAM.PROPERTY, in quotes if it starts with ! or *, as in "!orders.card")", item.place});
    }
  }
  auto selection = std::make_unique<PatternSelection>(std::move(patterns));
  if (!selection->can_select_a_stream()) {
    options.refuse("patterns", "the patterns select no stream",
                   R"(exclusions only take away; add what to keep, such as "*.*")");
  }
  return selection;
}

}  // namespace distributary
