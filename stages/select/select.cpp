#include "stages/select/select.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "stages/select/audit.h"
#include "stages/select/catalog.h"
#include "stages/select/patterns.h"
#include "stages/select/select_step.h"

namespace distributary {
namespace {

using NewNames = std::map<std::string, std::string>;  // By the name in the archive.

class Select final : public Stage {
 public:
  Select(std::unique_ptr<Selection> selection, std::optional<std::string> catalog, NewNames new_names,
         std::unique_ptr<Audit> audit)
      : selection_(std::move(selection)),
        catalog_(std::move(catalog)),
        new_names_(std::move(new_names)),
        audit_(std::move(audit)) {}

  [[nodiscard]] std::string describe() const override {
    std::string text = selection_->describe();
    for (const auto& [from, to] : new_names_) text += fmt::format(", {} as {}", quote(from), quote(to));
    return text;
  }

  [[nodiscard]] Bound bind(const Binding& binding) const override {
    return {std::make_unique<SelectStep>(*selection_, name_of(binding.stream.name), *audit_, binding), nullptr};
  }

  [[nodiscard]] std::vector<Renaming> rename(const std::string& stream) const override {
    const std::optional<std::string> name = name_of(stream);
    return name ? std::vector{Renaming{*name}} : std::vector<Renaming>();
  }

  [[nodiscard]] std::vector<std::string> files_read() const override {
    return catalog_ ? std::vector{*catalog_} : std::vector<std::string>();
  }

  void finish() const override { audit_->finish(); }
  [[nodiscard]] std::vector<Problem> warnings() const override { return selection_->removals.warnings(); }
  Removals* removals() override { return selection_->removals.all().empty() ? nullptr : &selection_->removals; }

  [[nodiscard]] std::optional<std::string> name_of(const std::string& stream) const {
    const auto renamed = new_names_.find(to_nfc(stream));
    return renamed != new_names_.end() ? renamed->second : selection_->name_of(stream);
  }

 private:
  std::unique_ptr<Selection> selection_;
  std::optional<std::string> catalog_;
  NewNames new_names_;
  std::unique_ptr<Audit> audit_;
};

// Null after a mistake.
std::unique_ptr<Selection> read_selection(Options& options, const std::optional<std::string>& catalog) {
  const bool has_patterns = options.has("patterns");
  const bool has_rename = options.has("rename");
  if (!options.has("catalog")) {
    if (has_patterns || has_rename) return select_by_patterns(options);
    options.refuse("patterns", "select has nothing to go by",
                   R"(give it catalog: FILE, patterns: ["orders.*"] or rename: {OLD: NEW})");
  } else if (has_patterns) {
    options.refuse("patterns", R"(select takes "catalog" or "patterns", not both)",
                   "remove one, or use two select stages");
  } else if (catalog) {
    try {
      return select_by_catalog(*catalog);
    } catch (const Error& error) {
      options.refuse_all(error.at(options.find("catalog")->place));
    }
  }
  return nullptr;
}

// Each stream that is renamed joins `demands`.
NewNames read_new_names(Options& options, const Selection& selection, std::vector<Demand>& demands) {
  if (!options.has("rename")) return {};
  const Setting& renames = *options.find("rename");
  if (renames.form != Setting::Form::map) {
    options.refuse("rename", R"("rename" must be a map of names)", "write it as rename: {OLD: NEW}");
    return {};
  }
  NewNames new_names;
  for (const Setting& rename : renames.children) {
    if (!rename.is_scalar() || rename.text.empty()) {
      options.refuse({fmt::format("the stream {} is given no new name", quote(rename.key)),
                      "write it as OLD: NEW; to remove a stream, do not select it", rename.key_place});
    } else if (!selection.name_of(rename.key)) {
      std::vector<std::string> selected;
      for (const Demand& demand : demands) {
        if (!demand.property && selection.name_of(demand.stream)) selected.push_back(demand.stream);
      }
      options.refuse({fmt::format("rename names the stream {}, which is not selected", quote(rename.key)),
                      near_match(rename.key, selected)
                          ? suggest(rename.key, selected)
                          : "select it, under its name in the archive, or do not rename it",
                      rename.key_place});
    } else {
      new_names[to_nfc(rename.key)] = rename.text;
      demands.push_back({rename.key, std::nullopt, "rename", rename.key_place});
    }
  }
  return new_names;
}

// Streams that only a wildcard selects are left to the engine, which sees them arrive.
void refuse_shared_names(Options& options, const Select& select, const std::vector<Demand>& demands) {
  std::map<std::string, std::string> sources;
  for (const Demand& demand : demands) {
    const std::optional<std::string> name = select.name_of(demand.stream);
    if (!name) continue;
    if (const std::string& first = sources.emplace(*name, demand.stream).first->second; first != demand.stream) {
      options.refuse({fmt::format("the streams {} and {} would both be named {}", quote(first), quote(demand.stream),
                                  quote(*name)),
                      "give each its own name", demand.place});
      return;
    }
  }
}

}  // namespace

std::unique_ptr<Stage> make_select(Options& options) {
  const std::optional<std::string> catalog = options.path("catalog");
  std::unique_ptr<Selection> selection = read_selection(options, catalog);
  if (!selection) return nullptr;
  std::vector<Demand> demands = selection->demands();
  NewNames new_names = read_new_names(options, *selection, demands);
  auto select = std::make_unique<Select>(std::move(selection), catalog, std::move(new_names),
                                         std::make_unique<Audit>(demands, options.place()));
  refuse_shared_names(options, *select, demands);
  return select;
}

}  // namespace distributary
