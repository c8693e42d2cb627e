#include "stages/custom/custom.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/unicode.h"
#include "engine/json/scanner.h"
#include "engine/json/settings_json.h"
#include "engine/json/strings.h"
#include "engine/json/writer.h"
#include "engine/schema/schema_editor.h"

namespace distributary {
namespace {

class CustomStep final : public Step, RecordView {
 public:
  CustomStep(const CustomStage& stage, FieldTable& fields) : stage_(stage), fields_(fields), scanner_(fields) {}

  Outcome apply(Record& record) override {
    record_ = &record;
    try {
      return stage_.apply(*this) ? Outcome::passed : Outcome::filtered;
    } catch (const Error& error) {
      return record.reject({error.problems().at(0).cause, error.problems().at(0).remedy});
    }
  }

 private:
  [[nodiscard]] const std::string& stream() const override { return record_->route->stream().name; }
  [[nodiscard]] std::vector<std::string> names() const override { return record_->row.names(); }

  [[nodiscard]] Json get(std::string_view name) const override {
    const Cell* cell = record_->row.find(name);
    return cell != nullptr ? to_json(*cell) : Json();
  }

  void set(std::string_view name, const Json& value) override {
    Row& row = record_->row;
    const std::string text = value.dump() + '\n';
    const std::string_view kept = record_->scratch.copy(text);
    value_.clear();
    if (!is_utf8(name) || scanner_.first_value(kept, fields_.member(row.root().field, name), value_) != &kept.back()) {
      throw Error::data({fmt::format("a custom stage gave {} a value that JSON cannot hold", quote(name)),
                         "use UTF-8 for names and digits for numbers, and stay within the limit on nesting"});
    }
    const Cell* old = row.find(name);
    const ptrdiff_t position = (old != nullptr ? old : row.end()) - row.begin();
    erase(name);
    Cell& added = row.append(value_.root());
    std::rotate(row.begin() + position, &added, row.end());
    row.root().extent += value_.root().extent;
    row.root().text = nullptr;
  }

  void erase(std::string_view name) override {
    if (Cell* cell = record_->row.find(name)) record_->row.erase(*cell);
  }

  const CustomStage& stage_;
  FieldTable& fields_;
  Scanner scanner_;
  Row value_;
  Record* record_ = nullptr;
};

class Custom final : public Stage {
 public:
  explicit Custom(std::unique_ptr<const CustomStage> stage) : stage_(std::move(stage)) {}

  [[nodiscard]] std::string describe() const override { return "a custom stage"; }

  [[nodiscard]] Bound bind(const Binding& binding) const override {
    SchemaEditor editor(*binding.stream.schema);
    editor.body() = stage_->schema(editor.body());
    if (!editor.body().is(Kind::object))
      throw Error::configuration({"a custom stage gave a schema that is no object", "correct its schema()"});
    return {std::make_unique<CustomStep>(*stage_, binding.fields), editor.finish()};
  }

 private:
  std::unique_ptr<const CustomStage> stage_;
};

}  // namespace

std::unique_ptr<Stage> make_custom(Options& options, const CustomStages::mapped_type& make) {
  Json settings = to_json(options.all());
  if (!settings.is(Kind::object)) settings = Json::object();
  settings.erase("streams");
  options.excuse_other_keys();
  try {
    std::unique_ptr<const CustomStage> stage = make(settings);
    if (!stage)
      throw Error::configuration({"the maker of this custom stage made none", "return one, or throw an Error"});
    return std::make_unique<Custom>(std::move(stage));
  } catch (const Error& error) {
    options.refuse_all(error.at(options.place()));
    return nullptr;
  }
}

}  // namespace distributary
