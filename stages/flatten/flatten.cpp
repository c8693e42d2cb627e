#include "stages/flatten/flatten.h"

#include <fmt/core.h>

#include <cstring>
#include <limits>
#include <utility>

#include "engine/base/buffer.h"
#include "engine/json/field_map.h"
#include "engine/json/json_text.h"
#include "engine/json/strings.h"
#include "stages/flatten/layout.h"
#include "stages/flatten/type_hints.h"

namespace distributary {
namespace {

constexpr size_t any_depth = std::numeric_limits<int64_t>::max();
const std::vector<std::string> style_names{"keep", "snake", "jitsu"};

class FlattenStep final : public Step {
 public:
  FlattenStep(const FlattenSettings& settings, const Binding& binding)
      : layout_(settings, *binding.stream.schema, binding.stream.name),
        fields_(binding.fields),
        root_(fields_.add_root()) {
    if (settings.feeds_tables) hints_.emplace(settings.names, fields_, root_);
  }

  [[nodiscard]] const SchemaPtr& schema() const { return layout_.schema(); }

  // The row is compacted in place: each cell's Field says what becomes of it, so no stack is needed.
  Outcome apply(Record& record) override {
    const uint64_t serial = ++records_;
    Row& row = record.row;
    if (hints_) hints_->take_from(row);
    const bool has_hints = hints_ && hints_->any();
    Cell* const end = row.end();
    Cell* out = row.begin() + 1;
    for (Cell* in = out; in != end;) {
      const Field* source = in->field;
      const Plan& plan = plans_.at(in->field, [this](const Field* field) { return make_plan(*field); });
      Treatment treatment = plan.by_kind[static_cast<size_t>(in->kind)];
      if (treatment == Treatment::open || treatment == Treatment::omit) [[unlikely]] {
        if (!has_hints || treatment == Treatment::omit || !hints_->is_hinted(plan.column)) {
          in += treatment == Treatment::open ? 1 : in->extent;
          continue;
        }
        treatment = Treatment::copy;
      }
      Field* const column = plan.column;
      if (column->last_object == serial && !hints_) [[unlikely]]
        return reject_clash(record, *source, *column);
      column->last_object = serial;
      column->last_source = source;
      if (treatment == Treatment::copy && !is_container(in->kind)) [[likely]] {
        *out = *in++;
        out++->field = column;
        continue;
      }
      if (treatment == Treatment::refuse) return reject_misfit(record, *in, *column);
      Cell* const value = std::exchange(in, in + in->extent);
      out = treatment == Treatment::copy ? keep_whole(value, out, column) : keep_as_text(value, out, column, record);
    }
    row.end_at(out);
    row.root().extent = static_cast<uint32_t>(row.size());
    row.root().text = nullptr;
    if (has_hints) hints_->put_back(row);
    return Outcome::passed;
  }

 private:
  struct Plan {
    Field* column;
    decltype(Layout::Rule::by_kind) by_kind;
  };

  Plan make_plan(const Field& field) {
    const Layout::Rule rule = layout_.rule_for(path_of(field));
    return {fields_.member(root_, rule.column), rule.by_kind};
  }

  [[gnu::noinline]] static Cell* keep_whole(const Cell* value, Cell* out, Field* column) {
    std::memmove(out, value, value->extent * sizeof(Cell));
    out->field = column;
    return out + out->extent;
  }

  [[gnu::noinline]] Cell* keep_as_text(const Cell* value, Cell* out, Field* column, Record& record) {
    text_.clear();
    write_as_json_text(*value, text_);
    *out = Cell::scalar(column, Kind::string, record.scratch.copy(text_.view()), true);
    return out + 1;
  }

  [[gnu::cold, gnu::noinline]] static Outcome reject_clash(Record& record, const Field& second, const Field& column) {
    return record.reject(
        {fmt::format("the members {} and {} both flatten to {}", quote(dotted(path_of(*column.last_source))),
                     quote(dotted(path_of(second))), quote(column.name)),
         "set flatten's separator, names or max_key_length so that they differ"});
  }

  [[gnu::cold, gnu::noinline]] Outcome reject_misfit(Record& record, const Cell& value, const Field& column) const {
    return record.reject(
        {fmt::format("the undeclared member {} flattens to {}, which is the column of {} and cannot hold its {}",
                     quote(dotted(path_of(*value.field))), quote(column.name),
                     quote(dotted(layout_.declared_path(std::string(column.name)))), name_of(value.kind)),
         "set flatten's separator or names so that they differ"});
  }

  Layout layout_;
  FieldTable& fields_;
  Field* root_;                     // Of the columns.
  std::optional<TypeHints> hints_;  // Set when it feeds tables.
  FieldMap<Plan> plans_;
  uint64_t records_ = 0;
  Buffer text_;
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

  [[nodiscard]] Bound bind(const Binding& binding) const override {
    return settings_.max_depth == 0 ? Bound{} : bound_to(std::make_unique<FlattenStep>(settings_, binding));
  }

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
  return std::make_unique<Flatten>(FlattenSettings{{"_", NameStyle::snake, any_depth}, any_depth, std::nullopt});
}

}  // namespace distributary
