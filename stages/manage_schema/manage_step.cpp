#include "stages/manage_schema/manage_step.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "stages/manage_schema/json_row.h"
#include "stages/manage_schema/json_schema.h"
#include "stages/manage_schema/record_fitter.h"
#include "stages/manage_schema/table_editor.h"

namespace distributary {
namespace {

// A version of a table, as the first of a worker's streams to reach it had it.
struct Form {
  TablePtr table;
  SchemaPtr schema;
  TablePlan plan;
};

// What a worker's streams share, since thousands of them may have one shape.
struct Shared {
  Shared(const ManageSettings& settings, FieldTable& fields) : fitter(settings), json_row(fields) {}

  RecordFitter fitter;
  JsonRow json_row;
  std::unordered_map<uint64_t, Declared> declared;      // By the input schema.
  std::map<std::pair<uint64_t, uint64_t>, Form> forms;  // By the input schema and the table.
};

class ManageStep final : public Step {
 public:
  ManageStep(const ManageSettings& settings, const TableLedger& ledger, const Binding& binding)
      : cursor_(ledger, binding.stream.name),
        settings_(settings),
        shared_(binding.shared_as<Shared>(settings, binding.fields)),
        stream_(binding.stream),
        editor_(settings,
                shared_.declared.try_emplace(stream_.schema->fingerprint(), *stream_.schema, settings).first->second,
                stream_.name),
        route_onward_(binding.route_onward) {}

  Outcome apply(Record& record) override {
    const TablePtr& current = cursor_.get(record);
    if (version_ == nullptr || current != settled_) [[unlikely]]
      adopt(current);
    editor_.start(*version_->form->table);
    if (!follows_schema_) [[unlikely]]
      editor_.follow_schema(&record, is_bare());
    if (std::optional<Problem> problem = shared_.fitter.fit(record, editor_, version_->form->plan)) [[unlikely]]
      return record.reject(std::move(*problem));
    if (TablePtr changed = editor_.changed()) [[unlikely]] {
      warn_of_misspellings(record, *changed, version_->form->table->size());
      adopt(changed);
      cursor_.set(record, std::move(changed));
    }
    follows_schema_ = true;
    if (!settings_.store) shared_.json_row.rewrite(record, *version_->form->table);
    return route_of(*version_).push(record);
  }

  // The ledger is left alone, so that the first record's hints still decide the types.
  void declare(Record& record) override { route_before_records(cursor_.get(record)).declare(record); }
  void recall(std::vector<const Stream*>& streams) override {
    if (stream_.origin) route_before_records(nullptr).recall(streams);
  }

 private:
  struct Version {
    const Form* form;
    std::optional<Route> route = {};
  };

  [[nodiscard]] bool is_bare() const { return stream_.schema->knowledge() == Schema::Knowledge::inferred; }

  // The column that a setting names may still come, so this cannot be an error.
  void warn_of_misspellings(const Record& record, const Table& table, size_t first_new) const {
    const auto check = [&](std::string_view setting, const std::string& named) {
      if (table.find(named) != Table::absent) return;
      for (auto column = static_cast<uint32_t>(first_new); column < table.size(); ++column) {
        const std::string& name = table[column].name;
        if (settings_.column_types.contains(name) || !near_match(named, {name})) continue;
        record.report(
            Warning{{fmt::format("{} names {}, but the new column is {}", setting, quote(named), quote(name)),
                     "if that is the one you meant, correct the setting, and drop a table that has it already"}});
      }
    };
    for (const auto& [named, type] : settings_.column_types) check("column_types", named);
    if (settings_.timestamp_column != "timestamp") check("timestamp_column", settings_.timestamp_column);
  }

  void adopt(const TablePtr& table) {
    version_ = &version_of(table ? table : editor_.first_table());
    settled_ = table;
    follows_schema_ = false;
  }

  Version& version_of(const TablePtr& table) {
    const uint64_t fingerprint = table->fingerprint();
    if (const auto known = versions_.find(fingerprint); known != versions_.end()) return known->second;
    const std::pair key(stream_.schema->fingerprint(), fingerprint);
    auto form = shared_.forms.find(key);
    if (form == shared_.forms.end())
      form = shared_.forms.emplace(key, Form{table, schema_of(table, *stream_.schema, settings_), TablePlan(*table)})
                 .first;
    return versions_.emplace(fingerprint, Version{&form->second}).first->second;
  }

  Route& route_of(Version& version) {
    if (!version.route) [[unlikely]] {
      Stream onward = stream_;
      onward.schema = version.form->schema;
      return version.route.emplace(route_onward_(std::move(onward)));
    }
    return *version.route;
  }

  Route& route_before_records(TablePtr table) {
    if (!table) table = editor_.first_table();
    editor_.start(*table);
    editor_.follow_schema(nullptr, is_bare());
    return route_of(version_of(editor_.changed() ? editor_.changed() : table));
  }

  TableLedger::Cursor cursor_;
  TablePtr settled_;  // What the ledger had when version_ was chosen.
  Version* version_ = nullptr;
  bool follows_schema_ = false;
  const ManageSettings& settings_;
  Shared& shared_;
  Stream stream_;
  TableEditor editor_;
  std::function<Route(Stream)> route_onward_;
  std::unordered_map<uint64_t, Version> versions_;
};

}  // namespace

std::unique_ptr<Step> make_manage_step(const ManageSettings& settings, const TableLedger& ledger,
                                       const Binding& binding) {
  return std::make_unique<ManageStep>(settings, ledger, binding);
}

}  // namespace distributary
