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

// What a worker's streams share, since thousands of them may have one shape.
struct Shared {
  Shared(const ManageSettings& settings, FieldTable& fields) : fitter(settings), json_row(fields) {}

  RecordFitter fitter;
  JsonRow json_row;
  std::unordered_map<uint64_t, Declared> declared;             // By the input schema.
  std::map<std::pair<uint64_t, uint64_t>, SchemaPtr> schemas;  // By the input schema and the table.
};

Shared& shared_in(const Binding& binding, const ManageSettings& settings) {
  if (!binding.shared) binding.shared = std::make_shared<Shared>(settings, binding.fields);
  return *static_cast<Shared*>(binding.shared.get());
}

class ManageStep final : public Step {
 public:
  ManageStep(const ManageSettings& settings, const TableLedger& ledger, const Binding& binding)
      : settings_(settings),
        ledger_(ledger),
        shared_(shared_in(binding, settings)),
        stream_(binding.stream),
        route_onward_(binding.route_onward),
        editor_(settings,
                shared_.declared.try_emplace(stream_.schema->fingerprint(), *stream_.schema, settings).first->second,
                stream_.name) {}

  Outcome apply(Record& record) override {
    TablePtr& current = table_of(record);
    if (version_ == nullptr || current != settled_) [[unlikely]]
      adopt(current);
    editor_.start(*version_->table);
    if (!follows_schema_) [[unlikely]]
      editor_.follow_schema(&record, is_bare());
    if (std::optional<Problem> problem = shared_.fitter.fit(record, editor_, version_->needs)) [[unlikely]]
      return record.reject(std::move(*problem));
    if (TablePtr changed = editor_.changed()) [[unlikely]]
      adopt(current = std::move(changed));
    follows_schema_ = true;
    if (!settings_.store) shared_.json_row.rewrite(record, *version_->table);
    return route_of(*version_).push(record);
  }

  // The ledger is left alone, so that the first record's hints still decide the types.
  void declare(Record& record) override { route_before_records(table_of(record)).declare(record); }
  void recall(std::vector<const Stream*>& streams) override {
    if (stream_.origin) route_before_records(nullptr).recall(streams);
  }

 private:
  struct Version {
    TablePtr table;  // The first of this worker's streams to have this shape lends its own, which stays in the cache.
    SchemaPtr schema;
    Needs needs;
    std::optional<Route> route = {};
  };

  [[nodiscard]] bool is_bare() const { return stream_.schema->knowledge() == Schema::Knowledge::inferred; }

  TablePtr& table_of(const Record& record) {
    if (std::exchange(epoch_, record.epoch) != record.epoch) entry_ = &ledger_.entry(record.chunk->notes, stream_.name);
    return entry_->current;
  }

  void adopt(const TablePtr& table) {
    version_ = &version_of(table ? table : editor_.first_table());
    settled_ = table;
    follows_schema_ = false;
  }

  Version& version_of(const TablePtr& table) {
    const uint64_t fingerprint = table->fingerprint();
    if (const auto known = versions_.find(fingerprint); known != versions_.end()) return known->second;
    SchemaPtr& schema = shared_.schemas[{stream_.schema->fingerprint(), fingerprint}];
    if (!schema) schema = schema_of(table, *stream_.schema, settings_);
    return versions_.emplace(fingerprint, Version{schema->traits().table, schema, Needs(*table)}).first->second;
  }

  Route& route_of(Version& version) {
    if (!version.route) [[unlikely]] {
      Stream onward = stream_;
      onward.schema = version.schema;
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

  const ManageSettings& settings_;
  const TableLedger& ledger_;
  Shared& shared_;
  Stream stream_;
  std::function<Route(Stream)> route_onward_;
  TableEditor editor_;
  std::unordered_map<uint64_t, Version> versions_;
  uint64_t epoch_ = 0;
  TableLedger::Entry* entry_ = nullptr;
  TablePtr settled_;  // What the ledger had when version_ was chosen.
  Version* version_ = nullptr;
  bool follows_schema_ = false;
};

}  // namespace

std::unique_ptr<Step> make_manage_step(const ManageSettings& settings, const TableLedger& ledger,
                                       const Binding& binding) {
  return std::make_unique<ManageStep>(settings, ledger, binding);
}

}  // namespace distributary
