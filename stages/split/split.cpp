#include "stages/split/split.h"

#include <fmt/core.h>

#include <utility>
#include <variant>

#include "engine/base/name_map.h"
#include "engine/json/strings.h"
#include "stages/split/registry.h"
#include "stages/split/split_step.h"

namespace distributary {
namespace {

const std::vector<std::string> on_missing_names{"fallback", "drop", "fail"};
const std::vector<std::string> case_names{"preserve", "lower", "hash"};

class Split final : public Stage, public Deriver {
 public:
  Split(SplitSettings settings, size_t max_streams, const std::string& registry)
      : settings_(std::move(settings)), max_streams_(max_streams) {
    if (registry != "none") registry_ = std::make_unique<Registry>(registry, settings_.name_template.text());
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("stream {}, drop {}, on_missing {}, case {}, max_streams {}, registry {}",
                       quote(settings_.name_template.text()), settings_.drop,
                       on_missing_names[static_cast<size_t>(settings_.on_missing.value_or(OnMissing::fallback))],
                       case_names[static_cast<size_t>(settings_.name_template.name_case())], max_streams_,
                       registry_ ? registry_->path() : "none");
  }

  [[nodiscard]] std::vector<Path> reads() const override { return settings_.name_template.fields(); }

  [[nodiscard]] std::vector<std::string> names_after(const std::string& stream) const override {
    return {settings_.name_template.glob(stream)};
  }

  [[nodiscard]] bool may_redact() const override { return false; }
  [[nodiscard]] Bound bind(const Binding& binding) const override {
    return {std::make_unique<SplitStep>(settings_, registry_.get(), binding), nullptr};
  }

  Deriver* deriver() override { return this; }

  [[nodiscard]] std::string name_template() const override { return settings_.name_template.text(); }

  [[nodiscard]] std::string describe(const Origin& origin) const override {
    const Json values = Json::parse(origin.key).value_or(Json());
    std::string text;
    for (size_t field = 0; field < values.items().size(); ++field) {
      text += fmt::format("{}{} = {}", field == 0 ? "" : ", ", dotted(settings_.name_template.fields()[field]),
                          values.items()[field].dump());
    }
    return text;
  }

  void admit(const Origin& origin, const std::string& source) override {
    if (!admitted_.try_emplace(origin.name).second) return;
    if (admitted_.size() > max_streams_) {
      throw Error::data({fmt::format("the split gives more streams than its max_streams of {}; the next would be {}",
                                     max_streams_, quote(origin.name)),
                         "split on a field with fewer values, or raise max_streams"});
    }
    if (registry_) registry_->add(source, origin.parent, origin.name, origin.key);
  }

  void activate(const std::string& source) override {
    if (registry_) registry_->activate(source);
  }

  void save(bool now) override {
    if (registry_) registry_->save(now);
  }

 private:
  SplitSettings settings_;
  size_t max_streams_;
  std::unique_ptr<Registry> registry_;
  NameMap<std::monostate> admitted_;
};

}  // namespace

std::unique_ptr<Stage> make_split(Options& options) {
  const bool drop = options.flag("drop").value_or(false);
  const auto on_missing = options.choice<OnMissing>("on_missing", on_missing_names);
  const NameCase name_case = options.choice<NameCase>("case", case_names).value_or(NameCase::preserve);
  const auto max_streams = static_cast<size_t>(options.integer("max_streams", 1).value_or(100'000));
  const std::string registry = options.path("registry").value_or(".distributary/streams.json");
  options.require("stream", R"("{tenant_id}_{@stream}")");
  const std::optional<std::string> text = options.text("stream");
  if (!text) return nullptr;
  try {
    return std::make_unique<Split>(SplitSettings{NameTemplate(*text, name_case), drop, on_missing}, max_streams,
                                   registry);
  } catch (const Error& error) {
    options.refuse("stream", error);
    return nullptr;
  }
}

}  // namespace distributary
