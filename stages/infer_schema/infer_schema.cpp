#include "stages/infer_schema/infer_schema.h"

#include <map>
#include <unordered_map>
#include <utility>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "engine/schema/schema_editor.h"
#include "engine/stage/stream_ledger.h"
#include "stages/infer_schema/shape.h"

namespace distributary {
namespace {

using ShapeLedger = GrowthLedger<Shape>;

// What a worker's streams share while they have the same shape.
struct Form {
  CoveredFields covered;
  SchemaPtr schema;
};

struct Shared {
  struct Key {
    std::string name;
    FieldFinder finder;
  };

  std::map<std::pair<uint64_t, uint64_t>, Form> forms;  // By the input schema and the shape.
  std::unordered_map<uint64_t, std::vector<Key>> keys;  // By the input schema.
};

class InferStep final : public Step {
 public:
  InferStep(const ShapeLedger& ledger, const Binding& binding)
      : cursor_(ledger, binding.stream.name),
        shared_(binding.shared_as<Shared>()),
        keys_(shared_.keys[binding.stream.schema->fingerprint()]),
        stream_(binding.stream),
        route_onward_(binding.route_onward) {
    if (!keys_.empty()) return;
    for (const std::string& key : stream_.schema->keys()) keys_.push_back({key, FieldFinder({key})});
  }

  Outcome apply(Record& record) override {
    __builtin_prefetch(route_);
    for (auto& [key, finder] : keys_) {
      if (finder.find(record.row) != nullptr) continue;
      return record.reject(
          {"the record lacks " + quote(key) + ", which input.key_properties names", suggest(key, record.row.names())});
    }
    if (const ShapeLedger::Ptr& shape = cursor_.get(record); shape != shape_) [[unlikely]]
      adopt(shape);
    if (!shape_ || (!form_->covered.cover(record.row) && !shape_->covers(record.row.root(), form_->covered)))
        [[unlikely]] {
      const auto wider = shape_ ? std::make_shared<Shape>(*shape_) : std::make_shared<Shape>();
      wider->widen(record.row.root());
      cursor_.set(record, wider);
      adopt(wider);
    }
    return route_->push(record);
  }

  void recall(std::vector<const Stream*>& streams) override { route_of(form_of(Shape())).recall(streams); }

 private:
  void adopt(const ShapeLedger::Ptr& shape) {
    shape_ = shape;
    if (!shape) return;
    form_ = &form_of(*shape);
    route_ = &route_of(*form_);
  }

  Form& form_of(const Shape& shape) {
    Form& form = shared_.forms[{stream_.schema->fingerprint(), shape.fingerprint()}];
    if (form.schema) return form;
    SchemaEditor editor(*stream_.schema);
    Json properties = shape.properties();
    for (const auto& [name, added_by_a_stage] : editor.properties().members()) properties.set(name, added_by_a_stage);
    editor.properties() = std::move(properties);
    form.schema = editor.finish();
    return form;
  }

  Route& route_of(const Form& form) {
    const uint64_t fingerprint = form.schema->fingerprint();
    if (const auto known = routes_.find(fingerprint); known != routes_.end()) return known->second;
    Stream stream = stream_;
    stream.schema = form.schema;
    return routes_.emplace(fingerprint, route_onward_(std::move(stream))).first->second;
  }

  ShapeLedger::Cursor cursor_;
  ShapeLedger::Ptr shape_;
  Form* form_ = nullptr;
  Route* route_ = nullptr;
  Shared& shared_;
  std::vector<Shared::Key>& keys_;
  Stream stream_;
  std::function<Route(Stream)> route_onward_;
  std::unordered_map<uint64_t, Route> routes_;
};

class InferSchema final : public Stage {
 public:
  [[nodiscard]] std::string describe() const override { return "for streams that have had no SCHEMA"; }

  [[nodiscard]] Bound bind(const Binding& binding) const override {
    const Schema::Traits& traits = binding.stream.schema->traits();
    if (traits.knowledge != Schema::Knowledge::inferred || traits.table) return {};
    return {std::make_unique<InferStep>(ledger_, binding), nullptr};
  }

  Ledger* ledger() override { return &ledger_; }

 private:
  ShapeLedger ledger_;
};

}  // namespace

std::unique_ptr<Stage> make_infer_schema() { return std::make_unique<InferSchema>(); }

}  // namespace distributary
