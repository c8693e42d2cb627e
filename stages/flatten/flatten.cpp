#include "stages/flatten/flatten.h"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "engine/base/buffer.h"
#include "engine/json/field_map.h"
#include "engine/json/json_text.h"
#include "engine/json/moved_fields.h"
#include "engine/json/strings.h"
#include "engine/schema/schema_editor.h"
#include "stages/flatten/layout.h"
#include "stages/flatten/type_hints.h"

namespace distributary {
namespace {

constexpr size_t any_depth = std::numeric_limits<int64_t>::max();
const std::vector<std::string> style_names{"keep", "snake", "jitsu"};

class FlattenStep final : public Step {
 public:
  FlattenStep(const FlattenSettings& settings, const Binding& binding)
      : layout_(settings, *binding.stream.schema, binding.stream.name), columns_(binding.fields) {
    if (settings.feeds_tables) hints_.emplace(settings.names, binding.fields, columns_);
  }

  [[nodiscard]] const SchemaPtr& schema() const { return layout_.schema(); }

  // The row is compacted in place: each cell's Field says what becomes of it, so no stack is needed.
  Outcome apply(Record& record) override {
    Row& row = record.row;
    if (hints_) hints_->take_from(row);
    ++records_;
    texts_used_ = 0;
    Cell* const end = row.end();
    Cell* out = row.begin() + 1;
    for (Cell* in = out; in != end;) {
      const Plan& plan =
          plans_.at(in->field, [&row, out, this](const Field* field) { return make_plan(*field, row, out); });
      if (plan.only_renames[static_cast<size_t>(in->kind)]) [[likely]] {
        *out = *in++;
        out++->field = plan.column;
        continue;
      }
      Treatment treatment = plan.by_kind[static_cast<size_t>(in->kind)];
      if (treatment == Treatment::open && hints_ && hints_->any() && hints_->is_hinted(plan.first_of_name)) [[unlikely]]
        treatment = Treatment::copy;
      if (treatment == Treatment::open) {
        ++in;
        continue;
      }
      Cell* const value = std::exchange(in, in + in->extent);
      if (treatment != Treatment::omit) out = place(value, treatment, out, plan, record);
      if (out == nullptr) return Outcome::rejected;
    }
    row.end_at(out);
    row.root().extent = static_cast<uint32_t>(row.size());
    row.root().text = nullptr;
    if (hints_) hints_->put_back(row);
    return Outcome::passed;
  }

 private:
  struct Plan {
    Field* column;
    Field* first_of_name;
    std::array<bool, all_kinds.size()> only_renames;  // By kind. Never, once a record may have a clash.
    decltype(Layout::Rule::by_kind) by_kind;
  };

  // `row` is flat up to `out`.
  Plan make_plan(const Field& field, const Row& row, Cell* out) {
    const Layout::Rule rule = layout_.rule_for(path_of(field));
    Plan plan{columns_.field_for(field, rule.column), columns_.first_named(rule.column), {}, rule.by_kind};
    if (!may_clash_ && !hints_ && plan.column != plan.first_of_name) {
      may_clash_ = true;
      plans_.change_all([](Plan& earlier) { earlier.only_renames = {}; });
      for (Cell* done = row.begin() + 1; done != out; done += done->extent) done->field->last_object = records_;
    }
    for (const Kind kind : all_kinds) {
      const auto index = static_cast<size_t>(kind);
      plan.only_renames[index] = !may_clash_ && !is_container(kind) && rule.by_kind[index] == Treatment::copy;
    }
    return plan;
  }

  // Returns the new end of the flat row, or null if the record is rejected.
  [[gnu::noinline]] Cell* place(const Cell* value, Treatment treatment, Cell* out, const Plan& plan, Record& record) {
    Field* const column = plan.column;
    if (std::exchange(plan.first_of_name->last_object, records_) == records_ && !hints_) [[unlikely]]
      return reject_clash(record, *value->field, *column);
    if (treatment == Treatment::refuse) return reject_misfit(record, *value, *column);
    return treatment == Treatment::copy ? keep_whole(value, out, column) : keep_as_text(value, out, column, record);
  }

  static Cell* keep_whole(const Cell* value, Cell* out, Field* column) {
    std::memmove(out, value, value->extent * sizeof(Cell));
    out->field = column;
    return out + out->extent;
  }

  Cell* keep_as_text(const Cell* value, Cell* out, Field* column, Record& record) {
    constexpr size_t worth_keeping = size_t{64} << 10;
    Buffer& text = texts_used_ < texts_.size() ? texts_[texts_used_] : texts_.emplace_back();
    ++texts_used_;
    text.clear();
    write_as_json_text(*value, text);
    const bool is_long = text.size() > worth_keeping;
    *out = Cell::scalar(column, Kind::string, is_long ? record.scratch.copy(text.view()) : text.view(), true);
    if (is_long) text = Buffer();
    return out + 1;
  }

  [[gnu::cold, gnu::noinline]] static Cell* reject_clash(Record& record, const Field& second, const Field& column) {
    const Cell* first = record.row.begin() + 1;
    while (first->field->name != column.name) first += first->extent;
    record.reject(
        {fmt::format("the members {} and {} both flatten to {}", quote(dotted(path_of(*first->field->last_source))),
                     quote(dotted(path_of(second))), quote(column.name)),
         "set flatten's separator, names or max_key_length so that they differ"});
    return nullptr;
  }

  [[gnu::cold, gnu::noinline]] Cell* reject_misfit(Record& record, const Cell& value, const Field& column) const {
    record.reject(
        {fmt::format("the undeclared member {} flattens to {}, which is the column of {} and cannot hold its {}",
                     quote(dotted(path_of(*value.field))), quote(column.name),
                     quote(dotted(layout_.declared_path(std::string(column.name)))), name_of(value.kind)),
         "set flatten's separator or names so that they differ"});
    return nullptr;
  }

  Layout layout_;
  MovedFields columns_;
  std::optional<TypeHints> hints_;  // Set when it feeds tables.
  FieldMap<Plan> plans_;
  bool may_clash_ = false;
  uint64_t records_ = 0;
  std::vector<Buffer> texts_;  // One for each value of the record that became text.
  size_t texts_used_ = 0;
};

// A flatten of no depth still keeps the implied one away.
struct LeaveNested final : Step {
  Outcome apply(Record& /*record*/) override { return Outcome::passed; }
};

class Flatten final : public FlattenStage {
 public:
  explicit Flatten(FlattenSettings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format(
        "separator {}, max_depth {}, max_key_length {}, arrays {}, names {}", quote(settings_.names.separator),
        settings_.max_depth == any_depth ? "all" : std::to_string(settings_.max_depth),
        settings_.names.max_length == any_depth ? "none" : std::to_string(settings_.names.max_length),
        settings_.keeps_arrays() ? "keep" : "text", style_names[static_cast<size_t>(settings_.names.style)]);
  }

  [[nodiscard]] bool may_redact() const override { return false; }
  [[nodiscard]] Bound bind(const Binding& binding) const override {
    const Schema& schema = *binding.stream.schema;
    const bool is_flat = !schema.traits().flattening.is(Kind::null);
    if (settings_.is_implied && is_flat) return {};
    if (settings_.max_depth != 0) return bound_to(std::make_unique<FlattenStep>(settings_, binding));
    if (is_flat || !settings_.number) return {};
    SchemaEditor editor(schema);
    editor.traits().flattening = Flattening(*settings_.number).json();
    return {std::make_unique<LeaveNested>(), editor.finish()};
  }

  void set_number(size_t number) override { settings_.number = number; }
  void feed_tables(std::set<std::string> whole_columns) override {
    settings_.feeds_tables = true;
    settings_.whole_columns = std::move(whole_columns);
  }
  [[nodiscard]] std::string column_of(const std::string& path) const override {
    return settings_.names.of(parse_path(path));
  }

 private:
  FlattenSettings settings_;
};

}  // namespace

std::unique_ptr<Stage> make_flatten(Options& options) {
  const Setting* depth = options.find("max_depth");
  const std::optional<size_t> arrays = options.index_in("arrays", {"text", "keep"});
  return std::make_unique<Flatten>(
      FlattenSettings{.names = {.separator = options.text("separator").value_or("__"),
                                .style = options.choice<NameStyle>("names", style_names).value_or(NameStyle::keep),
                                .max_length = static_cast<size_t>(options.integer("max_key_length", 1).value_or(255))},
                      .max_depth = depth != nullptr && depth->text == "all"
                                       ? any_depth
                                       : static_cast<size_t>(options.integer("max_depth", 0).value_or(any_depth)),
                      .keep_arrays = arrays ? std::optional(*arrays == 1) : std::nullopt});
}

std::unique_ptr<Stage> make_snake_flatten() {
  // manage_schema shortens names in its own way, which keeps them apart.
  return std::make_unique<Flatten>(FlattenSettings{{"_", NameStyle::snake, any_depth}, any_depth, std::nullopt, true});
}

}  // namespace distributary
