#include "stages/manage_schema/manage_step.h"

#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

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
  Shared(const ManageParts& parts, FieldTable& fields) : fitter(parts.settings, parts.widening), json_row(fields) {}

  RecordFitter fitter;
  JsonRow json_row;
  std::unordered_map<uint64_t, StreamSettings> asked;   // By the input schema.
  std::map<std::pair<uint64_t, uint64_t>, Form> forms;  // By the input schema and the table.
};

class ManageStep final : public Step {
 public:
  ManageStep(const ManageParts& parts, const Binding& binding)
      : cursor_(parts.ledger, binding.stream.name),
        settings_(parts.settings),
        name_check_(parts.name_check),
        shared_(binding.shared_as<Shared>(parts, binding.fields)),
        stream_(binding.stream),
        editor_(settings_,
                shared_.asked.try_emplace(stream_.schema->fingerprint(), *stream_.schema, settings_).first->second,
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
    if (editor_.has_changed()) [[unlikely]] {
      TablePtr changed = editor_.changed();
      report_clashes(record);
      if (!editor_.asked.mentions.empty())
        name_check_.check(record, editor_.asked, *changed, version_->form->table->size(), record.row.names());
      adopt(changed);
      cursor_.set(record, std::move(changed));
    }
    follows_schema_ = true;
    if (!settings_.store) shared_.json_row.rewrite(record, *version_->form->table);
    return route_of(*version_).push(record);
  }

  // The ledger is left alone, so that the first record's hints still decide the types.
  void declare(Record& record) override { route_before_records(cursor_.get(record), &record).declare(record); }
  void recall(std::vector<const Stream*>& streams) override {
    if (stream_.origin) route_before_records(nullptr, nullptr).recall(streams);
  }

 private:
  struct Version {
    const Form* form;
    std::optional<Route> route = {};
  };

  [[nodiscard]] bool is_bare() const { return stream_.schema->knowledge() == Schema::Knowledge::inferred; }

  void report_clashes(const Record& record) const {
    for (const Problem& clash : editor_.clashes()) record.report(Warning{clash});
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
      form = shared_.forms
                 .emplace(key, Form{table, schema_of(table, *stream_.schema, settings_),
                                    TablePlan(*table, shared_.fitter.converter())})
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

  Route& route_before_records(TablePtr table, const Record* declaring) {
    if (!table) table = editor_.first_table();
    editor_.start(*table);
    editor_.follow_schema(nullptr, is_bare());
    if (declaring != nullptr && editor_.table().size() != table->size()) report_clashes(*declaring);
    if (declaring != nullptr && !editor_.asked.mentions.empty())
      name_check_.note_schema(*declaring, editor_.asked, editor_.table(), table->size());
    return route_of(version_of(editor_.changed() ? editor_.changed() : table));
  }

  TableLedger::Cursor cursor_;
  TablePtr settled_;  // What the ledger had when version_ was chosen.
  Version* version_ = nullptr;
  bool follows_schema_ = false;
  const ManageSettings& settings_;
  const NameCheck& name_check_;
  Shared& shared_;
  Stream stream_;
  TableEditor editor_;
  std::function<Route(Stream)> route_onward_;
  std::unordered_map<uint64_t, Version> versions_;
};

}  // namespace

std::unique_ptr<Step> make_manage_step(const ManageParts& parts, const Binding& binding) {
  return std::make_unique<ManageStep>(parts, binding);
}

}  // namespace distributary
