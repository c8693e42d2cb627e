#include "stages/manage_schema/manage_schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "stages/manage_schema/manage_step.h"

namespace distributary {
namespace {

class ManageSchema final : public ManageSchemaStage {
 public:
  ManageSchema(ManageSettings settings, std::optional<std::string> timestamp_place)
      : settings_(std::move(settings)), timestamp_place_(std::move(timestamp_place)) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("primary_key {}, timestamp_column {}, max_columns {}, freeze {}, widen {}, {} column_types",
                       settings_.primary_key ? describe_key(*settings_.primary_key) : "the stream's",
                       quote(settings_.timestamp_column), settings_.max_columns, settings_.freeze, settings_.widen,
                       settings_.column_types.size());
  }

  void connect(std::shared_ptr<TableStore> store,
               const std::function<std::string(const std::string&)>& column_of) override {
    settings_.store = std::move(store);
    if (settings_.store) settings_.max_columns = std::min(settings_.max_columns, settings_.store->limits.columns);
    const auto rename = [&](std::string& name) { name = settings_.column_name(column_of(name)); };
    if (settings_.primary_key) std::ranges::for_each(*settings_.primary_key, rename);
    rename(settings_.timestamp_column);
    for (auto& [member, type] : std::exchange(settings_.column_types, {})) {
      if (type.base == ColumnType::Base::json || type.base == ColumnType::Base::jsonb)
        json_columns_.insert(column_of(member));
      settings_.column_types.emplace(settings_.column_name(column_of(member)), std::move(type));
    }
  }

  [[nodiscard]] std::set<std::string> json_columns() const override { return json_columns_; }

  [[nodiscard]] bool may_redact() const override { return false; }
  [[nodiscard]] Bound bind(const Binding& binding) const override {
    if (binding.stream.schema->traits().table) return {};
    return {make_manage_step(settings_, ledger_, binding), nullptr};
  }

  void finish() const override {
    if (!timestamp_place_) return;
    std::set<std::string> columns;
    for (const TablePtr& table : ledger_.values()) {
      for (uint32_t column = 0; column < table->size(); ++column) columns.insert((*table)[column].name);
    }
    if (columns.empty() || columns.contains(settings_.timestamp_column)) return;
    throw Error::configuration({fmt::format("no table has the timestamp_column {}", quote(settings_.timestamp_column)),
                                suggest(settings_.timestamp_column, {columns.begin(), columns.end()}),
                                *timestamp_place_});
  }

  Ledger* ledger() override { return &ledger_; }

 private:
  ManageSettings settings_;
  std::optional<std::string> timestamp_place_;  // Set if the user named the column.
  std::set<std::string> json_columns_;
  TableLedger ledger_;
};

std::map<std::string, ColumnType> read_column_types(Options& options) {
  std::map<std::string, ColumnType> types;
  Options& section = options.section("column_types");
  if (!options.has("column_types")) return types;
  for (const Setting& column : options.find("column_types")->children) {
    const std::optional<std::string> name = section.text(column.key);
    if (const std::optional<ColumnType> type = ColumnType::named(name.value_or(""))) {
      types.emplace(column.key, *type);
    } else if (name || column.form == Setting::Form::null) {
      section.refuse(column.key, "unknown type " + quote(name.value_or("")),
                     fmt::format("use one of: {}", ColumnType::usual_names));
    }
  }
  return types;
}

}  // namespace

std::unique_ptr<Stage> make_manage_schema(Options& options) {
  const std::optional<std::string> timestamp_column = options.text("timestamp_column");
  ManageSettings settings{.primary_key = options.texts("primary_key"),
                          .timestamp_column = timestamp_column.value_or("timestamp"),
                          .column_types = read_column_types(options),
                          .max_columns = static_cast<size_t>(options.integer("max_columns", 2).value_or(1500)),
                          .freeze = options.flag("freeze").value_or(false),
                          .widen = options.flag("widen").value_or(true)};
  return std::make_unique<ManageSchema>(
      std::move(settings), timestamp_column ? std::optional(options.find("timestamp_column")->place) : std::nullopt);
}

}  // namespace distributary
