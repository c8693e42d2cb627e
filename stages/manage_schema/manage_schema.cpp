#include "stages/manage_schema/manage_schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/json/strings.h"
#include "engine/table/member_path.h"
#include "stages/manage_schema/manage_step.h"

namespace distributary {
namespace {

class ManageSchema final : public ManageSchemaStage {
 public:
  ManageSchema(ManageSettings settings, std::map<std::string, std::string> places)
      : settings_(std::move(settings)), name_check_(settings_, std::move(places)) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("primary_key {}, timestamp_column {}, max_columns {}, freeze {}, widen {}, {} column_types",
                       settings_.primary_key ? describe_key(*settings_.primary_key) : "the stream's",
                       quote(settings_.timestamp_column.value_or("timestamp")), settings_.max_columns, settings_.freeze,
                       settings_.widen, settings_.column_types.size());
  }

  void connect(std::shared_ptr<TableStore> store, std::vector<FlatNamer> flat_namers) override {
    settings_.store = std::move(store);
    settings_.flat_namers = std::move(flat_namers);
    if (settings_.store) settings_.max_columns = std::min(settings_.max_columns, settings_.store->limits.columns);
    widening_ = std::make_unique<Widening>(settings_);
  }

  [[nodiscard]] std::set<std::string> json_columns(size_t flatten) const override {
    std::set<std::string> columns;
    for (const auto& [member, type] : settings_.column_types) {
      if (type.base != ColumnType::Base::json && type.base != ColumnType::Base::jsonb) continue;
      columns.insert(settings_.flat_namers[flatten](member));
      for (const auto& [path, name] : settings_.column_names) {
        if (name == member) columns.insert(settings_.flat_namers[flatten](path));
      }
    }
    return columns;
  }

  [[nodiscard]] bool may_redact() const override { return false; }
  [[nodiscard]] Bound bind(const Binding& binding) const override {
    if (binding.stream.schema->traits().table) return {};
    return {make_manage_step({settings_, ledger_, *widening_, name_check_}, binding), nullptr};
  }

  [[nodiscard]] std::vector<Problem> warnings() const override { return name_check_.warnings(); }
  Ledger* ledger() override { return &ledger_; }

 private:
  ManageSettings settings_;
  NameCheck name_check_;
  std::unique_ptr<Widening> widening_;
  TableLedger ledger_;
};

std::map<std::string, std::string> read_column_names(Options& options) {
  std::map<std::string, std::string> names;
  Options& section = options.section("column_names");
  if (!options.has("column_names")) return names;
  std::set<std::string> taken{unmapped_column, version_column};
  for (const Setting& member : options.find("column_names")->children) {
    const std::optional<std::string> name = section.text(member.key);
    if (name ? name->empty() : member.form == Setting::Form::null) {
      section.refuse(member.key, "the column's name is missing", "to leave a member out, use select or map");
    } else if (name && !taken.insert(*name).second) {
      section.refuse(member.key, fmt::format("the column {} is taken", quote(*name)),
                     "give each member a name of its own");
    } else if (name) {
      names.emplace(path_text(parse_path(member.key)), *name);
    }
  }
  return names;
}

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
  ManageSettings settings{.primary_key = options.texts("primary_key"),
                          .timestamp_column = options.text("timestamp_column"),
                          .column_types = read_column_types(options),
                          .column_names = read_column_names(options),
                          .max_columns = static_cast<size_t>(options.integer("max_columns", 2).value_or(1500)),
                          .freeze = options.flag("freeze").value_or(false),
                          .widen = options.flag("widen").value_or(true)};
  std::map<std::string, std::string> places;
  for (const char* setting : {"timestamp_column", "column_types", "column_names"}) {
    if (options.has(setting)) places.emplace(setting, options.find(setting)->place);
  }
  return std::make_unique<ManageSchema>(std::move(settings), std::move(places));
}

}  // namespace distributary
