#include "stages/map/map.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/hash.h"
#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "stages/map/expression/expression.h"
#include "stages/map/map_step.h"

namespace distributary {
namespace {

// Without a schema it is unknown whether `json` is the module or a member, so either reading will do.
void check_without_schema(Options& options, const MapExpression& source, const Json& config) {
  python::Heap heap;
  FieldTable fields;
  python::Runtime runtime{.heap = &heap, .fields = &fields};
  std::optional<Problem> problem;
  for (const std::set<std::string>& hidden : {python::hideable_names(source.tree), std::set<std::string>()}) {
    try {
      std::ignore = python::compile(source.tree, {&runtime, &heap, &config, "", "", ""}, hidden);
      return;
    } catch (const python::Exception& why) {
      problem = problem_with(source.text, source.place, why);
    }
  }
  if (problem) options.refuse(*problem);
}

class Map final : public Stage {
 public:
  Map(Options& options, bool lazy) : maps_(options, lazy) {
    Options& faker = options.section("faker_config");
    seed_ = hash_of(faker.text("seed").value_or(random_name()));
    const std::vector<std::string> locales = faker.texts("locale").value_or(std::vector<std::string>());
    if (lazy) faker.excuse_other_keys();
    if (std::ranges::any_of(locales, [](const std::string& locale) { return !locale.starts_with("en"); })) {
      warnings_.push_back({"fake has English values only, so the locale has no effect", "remove it", faker.place()});
    }
    for (const MapEntry& entry : maps_.entries()) {
      for (const Problem& fault : lazy ? std::vector<Problem>() : entry.faults) options.refuse(fault);
      for (const MapExpression* expression : entry.expressions()) {
        is_random_ = is_random_ || python::has_effect(expression->tree, python::Effect::random);
        if (!lazy) check_without_schema(options, *expression, maps_.config());
      }
    }
  }

  [[nodiscard]] std::string describe() const override {
    std::string text = "entries";
    for (const MapEntry& entry : maps_.entries()) text += ' ' + quote(entry.key);
    return maps_.entries().empty() ? "no entries" : text;
  }

  [[nodiscard]] Bound bind(const Binding& binding) const override {
    std::vector<Problem> warnings = maps_.warnings_for(binding.stream.name);
    warnings.insert(warnings.end(), warnings_.begin(), warnings_.end());
    return {std::make_unique<MapStep>(maps_, Seeding{seed_, is_random_ ? &ordinals_ : nullptr}, std::move(warnings),
                                      binding),
            nullptr};
  }

  [[nodiscard]] std::vector<Renaming> rename(const std::string& stream) const override {
    std::vector<Renaming> names;
    for (const MapOutput& output : maps_.outputs_of(stream))
      names.push_back({output.name, output.may_merge, output.entry == nullptr ? nullptr : output.entry->split});
    return names;
  }

  [[nodiscard]] std::vector<Rider> riders() const override {
    std::vector<Rider> splits;
    for (const MapEntry& entry : maps_.entries()) {
      if (entry.split != nullptr)
        splits.push_back({"split", entry.split,
                          has_wildcard(entry.pattern) ? std::vector<std::string>() : std::vector{entry.pattern}});
    }
    return splits;
  }

  [[nodiscard]] std::vector<Problem> warnings() const override { return maps_.removals().warnings(); }
  Removals* removals() override { return maps_.removals().all().empty() ? nullptr : &maps_.removals(); }
  Ledger* ledger() override { return is_random_ ? &ordinals_ : nullptr; }

 private:
  StreamMaps maps_;
  uint64_t seed_ = 0;
  bool is_random_ = false;
  CountLedger ordinals_;
  std::vector<Problem> warnings_;
};

}  // namespace

std::unique_ptr<Stage> make_map(Options& options) {
  return std::make_unique<Map>(options, options.flag("lazy").value_or(false));
}

}  // namespace distributary
