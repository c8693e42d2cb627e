#include "stages/select/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <span>
#include <unordered_map>
#include <utility>

#include "engine/json/strings.h"
#include "stages/select/catalog_file.h"

namespace distributary {
namespace {

bool is_selected(const ListedStream& stream) {
  const auto mark = stream.marks.find({});
  return mark == stream.marks.end() || mark->second.verdict().value_or(false);
}

// discover gives every property an item of metadata, so in its catalogs a missing one was deleted. Elsewhere that
// is the usual way to let a property follow its parent.
bool marks_every_property(const ListedStream& stream) {
  return stream.has_source && stream.has_row_count && std::ranges::any_of(stream.marks, [](const auto& marked) {
           const auto& [path, mark] = marked;
           return !path.empty() && mark.selected.value_or(false);
         });
}

// An entry that is selected. It decides the same under every SCHEMA.
class SelectedStream {
 public:
  SelectedStream(ListedStream listed, std::string file)
      : listed_(std::move(listed)), file_(std::move(file)), marks_every_property_(marks_every_property(listed_)) {
    const auto note_if_unwanted = [&](const Path& path) {
      if (!path.empty() && !keeps({.path = path})) unwanted_.insert(path);
      return true;
    };
    for (const Path& path : listed_.marks | std::views::keys) note_if_unwanted(path);
    for (const Path& path : listed_.partly_declared) note_if_unwanted(path);
    listed_.schema.visit([&](const Path& path, const Outline& /*member*/) { return note_if_unwanted(path); });
  }

  [[nodiscard]] const std::string& name() const { return listed_.name; }

  [[nodiscard]] bool keeps(const Member& member) const {
    return is_marked_to_stay(member.path) && !left_the_schema(member) && !left_the_metadata(member.path);
  }

  // As the catalog encodes its accents.
  [[nodiscard]] Path respelled(Path path) const {
    const Outline* parent = &listed_.schema;
    for (auto name = path.begin(); name != path.end() && parent != nullptr; parent = parent->member(*name++)) {
      if (is_ascii(*name) || parent->member(*name) != nullptr) continue;
      const auto twin = std::ranges::find(parent->members(), to_nfc(*name),
                                          [](const Outline& listed) { return to_nfc(listed.name()); });
      if (twin != parent->members().end()) *name = twin->name();
    }
    return path;
  }

  [[nodiscard]] bool has_unwanted_within(const Path& parent) const {
    const auto next = unwanted_.upper_bound(parent);
    return next != unwanted_.end() && std::ranges::mismatch(parent, *next).in1 == parent.end();
  }

  // A name that the catalog's own schema lacks may be mistyped, or else deleted from it.
  void add_removals(Removals& removals) {
    for (const Path& path : unwanted_) {
      const auto mark = listed_.marks.find(path);
      const bool is_deselected = mark != listed_.marks.end() && mark->second.verdict() == false;
      choice_.removals.push_back(removals.add({.target = Removal::Target::member,
                                               .stream = listed_.source,
                                               .member = path,
                                               .by = "the catalog's deselection of " + quote(dotted(path)),
                                               .place = file_,
                                               .is_trusted = !is_deselected || listed_.schema.find(path) != nullptr,
                                               .warns_if_unused = false,
                                               .is_from_catalog = true}));
    }
    const auto is_in_doubt = [&](const Path& path) {
      return std::ranges::any_of(choice_.removals, [&](const Removal* removal) {
        return !removal->is_trusted && NamePattern(removal->member, false, {}).compare({path, {}}) != Likeness::none;
      });
    };
    for (const Path& path : listed_.marks | std::views::keys) {
      if (!path.empty() && !unwanted_.contains(path)) choice_.named.push_back(dotted(path));
    }
    listed_.schema.visit([&](const Path& path, const Outline& /*member*/) {
      if (unwanted_.contains(path)) return false;
      if (!listed_.marks.contains(path) && !is_in_doubt(path)) choice_.named.push_back(dotted(path));
      return true;
    });
  }

  [[nodiscard]] const RemovalChoice& removals() const { return choice_; }

  void add_demands(std::vector<Demand>& demands) const {
    // That is how discover lists a stream that has had no SCHEMA, only an ACTIVATE_VERSION.
    const bool may_lack_schema = listed_.has_source && listed_.has_row_count && !listed_.schema.lists_members();
    demands.push_back({listed_.source, std::nullopt, "the catalog", file_,
                       may_lack_schema ? Demand::Strength::unless_absent : Demand::Strength::firm});
    const auto demand = [&](const Path& path) {
      demands.push_back({listed_.source, dotted(path), "the catalog", file_,
                         listed_.partly_declared.contains(path) ? Demand::Strength::sometime : Demand::Strength::firm});
    };
    listed_.schema.visit([&](const Path& path, const Outline& /*member*/) {
      if (!is_marked_to_stay(path)) return false;
      demand(path);
      return true;
    });
    for (const auto& [path, mark] : listed_.marks) {
      if (path.empty() || mark.verdict() != true || listed_.schema.find(path) != nullptr) continue;
      Path kept = path;
      while (!kept.empty() && !unwanted_.contains(kept)) kept.pop_back();
      if (kept.empty()) demand(path);
    }
  }

  [[nodiscard]] std::vector<Problem> warnings() const {
    std::vector<Problem> warnings;
    const std::string stream = quote(listed_.source);
    if (lacks_stream_mark()) {
      warnings.push_back(
          {fmt::format(
               "the metadata of stream {} has no item for the stream itself, so each property that has one is dropped",
               stream),
           R"(add {"breadcrumb": [], "metadata": {"selected": true}})", file_});
    }
    // Meltano leaves `selected: false` on automatic properties as a matter of course, but discover does not.
    for (const auto& [path, mark] : listed_.marks) {
      if (!listed_.has_source || path.empty() || mark.selected != false || unwanted_.contains(path)) continue;
      warnings.push_back(
          {fmt::format("the property {} of stream {} stays though it is not selected, as its inclusion is automatic",
                       quote(dotted(path)), stream),
           "to remove it, set its inclusion to available", file_});
    }
    return warnings;
  }

 private:
  [[nodiscard]] bool lacks_stream_mark() const { return !listed_.marks.empty() && !listed_.marks.contains({}); }

  [[nodiscard]] bool is_marked_to_stay(const Path& path) const {
    const auto mark = listed_.marks.find(path);
    return mark == listed_.marks.end() || (!lacks_stream_mark() && mark->second.verdict().value_or(true));
  }

  [[nodiscard]] bool left_the_schema(const Member& member) const {
    const Path& path = member.path;
    const Outline* parent = listed_.schema.find(std::span(path).first(path.size() - 1));
    if (parent == nullptr || parent->member(path.back()) != nullptr) return false;
    const bool was_listed = listed_.marks.contains(path) || listed_.partly_declared.contains(path);
    if (!was_listed && member.declared == nullptr) return false;
    // A tap that only learns its properties while it runs lists none.
    if (!listed_.has_source) return path.size() > 1 ? parent->lists_members() : !parent->members().empty();
    return parent->lists_members() || (was_listed && path.size() > 1);
  }

  [[nodiscard]] bool left_the_metadata(const Path& path) const {
    if (!marks_every_property_ || listed_.marks.contains(path)) return false;
    const Outline* listed = &listed_.schema;
    for (const std::string& name : path) {
      listed = listed->member(name);
      if (listed == nullptr || listed->in_elements()) return false;
    }
    return true;
  }

  ListedStream listed_;
  std::string file_;
  bool marks_every_property_;
  std::set<Path> unwanted_;  // Known to the catalog, and so dropped even where no SCHEMA declares them.
  RemovalChoice choice_;
};

class CatalogRules final : public MemberRules {
 public:
  CatalogRules(const SelectedStream& stream, const Schema& schema) : stream_(stream), keys_(schema.keys()) {}

  [[nodiscard]] bool keeps(const Member& member) const override {
    return stream_.keeps({stream_.respelled(member.path), member.declared});
  }
  [[nodiscard]] bool may_drop_undeclared_within(const Path& path) const override {
    return stream_.has_unwanted_within(stream_.respelled(path));
  }
  [[nodiscard]] RemovalChoice removals() const override {
    RemovalChoice choice = stream_.removals();
    choice.kept = keys_;
    return choice;
  }
  [[nodiscard]] std::vector<Problem> warnings() const override { return stream_.warnings(); }

 private:
  const SelectedStream& stream_;
  std::vector<std::string> keys_;
};

std::string breadcrumb_to_keep(const std::string& /*stream*/, const std::string& path) {
  return fmt::format("give {} an item of metadata that selects it", quote(path));
}

class CatalogSelection final : public Selection {
 public:
  explicit CatalogSelection(std::string file) : Selection(breadcrumb_to_keep), file_(std::move(file)) {
    for (ListedStream& listed : read_catalog(file_)) {
      if (!is_selected(listed)) continue;
      if (!positions_.emplace(to_nfc(listed.source), streams_.size()).second) {
        throw Error::configuration({fmt::format("the catalog selects the stream {} twice", quote(listed.source)),
                                    "delete one of its entries", file_});
      }
      streams_.emplace_back(std::move(listed), file_).add_removals(removals);
    }
    if (streams_.empty()) {
      throw Error::configuration({"the catalog selects no stream",
                                  R"(set "selected": true in the metadata under a stream's empty breadcrumb)", file_});
    }
  }

  [[nodiscard]] std::string describe() const override { return "catalog " + file_; }

  [[nodiscard]] std::optional<std::string> name_of(const std::string& stream) const override {
    const auto position = positions_.find(to_nfc(stream));
    return position == positions_.end() ? std::nullopt : std::optional(streams_[position->second].name());
  }

  [[nodiscard]] std::unique_ptr<MemberRules> rules_for(const std::string& stream, const Schema& schema) const override {
    return std::make_unique<CatalogRules>(streams_[positions_.at(to_nfc(stream))], schema);
  }

  [[nodiscard]] std::vector<Demand> demands() const override {
    std::vector<Demand> demands;
    for (const SelectedStream& stream : streams_) stream.add_demands(demands);
    return demands;
  }

  [[nodiscard]] bool tells_apart(const std::string& /*stream*/, const Removal& /*removal*/) const override {
    return true;
  }

 private:
  std::string file_;
  std::vector<SelectedStream> streams_;
  std::unordered_map<std::string, size_t> positions_;  // By source.
};

}  // namespace

std::unique_ptr<Selection> select_by_catalog(const std::string& path) {
  return std::make_unique<CatalogSelection>(path);
}

}  // namespace distributary
