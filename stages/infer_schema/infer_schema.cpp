#include "stages/infer_schema/infer_schema.h"

#include <unordered_map>
#include <utility>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "engine/schema/schema_editor.h"
#include "stages/infer_schema/shape.h"

namespace distributary {
namespace {

using ShapePtr = std::shared_ptr<Shape>;

class ShapeLedger final : public StreamLedger<ShapePtr> {
  [[nodiscard]] bool guessed_right(const Entry& entry, const ShapePtr& truth) const override {
    return entry.assumed == truth || (entry.assumed && truth && *entry.assumed == *truth);
  }

  [[nodiscard]] ShapePtr advance(const ShapePtr& truth, const Entry& entry) const override {
    if (!entry.replaced) return truth;
    auto merged = truth ? std::make_shared<Shape>(*truth) : std::make_shared<Shape>();
    merged->merge(*entry.current);
    return merged;
  }
};

class InferStep final : public Step {
 public:
  InferStep(const ShapeLedger& ledger, const Binding& binding)
      : ledger_(ledger), stream_(binding.stream), route_onward_(binding.route_onward) {
    for (const std::string& key : stream_.schema->keys()) keys_.emplace_back(key, FieldFinder({key}));
  }

  Outcome apply(Record& record) override {
    for (auto& [key, finder] : keys_) {
      if (finder.find(record.row) != nullptr) continue;
      return record.reject(
          {"the record lacks " + quote(key) + ", which input.key_properties names", suggest(key, record.row.names())});
    }
    if (std::exchange(epoch_, record.epoch) != record.epoch) entry_ = &ledger_.entry(record.chunk->notes, stream_.name);
    ShapePtr& shape = entry_->current;
    if (shape != routed_shape_) covered_ = {};
    if (!shape || (!covered_.cover(record.row) && !shape->covers(record.row.root(), covered_))) {
      // Until the chunk has its own copy, other threads are reading this one.
      if (!std::exchange(entry_->replaced, true))
        shape = shape ? std::make_shared<Shape>(*shape) : std::make_shared<Shape>();
      shape->widen(record.row.root());
    }
    if (shape != routed_shape_ || shape->revision() != routed_revision_) {
      route_ = &route_for(*shape);
      routed_shape_ = shape;
      routed_revision_ = shape->revision();
    }
    return route_->push(record);
  }

  void recall(std::vector<const Stream*>& streams) override { route_for(Shape()).recall(streams); }

 private:
  Route& route_for(const Shape& shape) {
    SchemaEditor editor(*stream_.schema);
    Json properties = shape.properties();
    for (const auto& [name, added_by_a_stage] : editor.properties().members()) properties.set(name, added_by_a_stage);
    editor.properties() = std::move(properties);
    Stream stream = stream_;
    stream.schema = editor.finish();
    const uint64_t fingerprint = stream.schema->fingerprint();
    auto known = routes_.find(fingerprint);
    if (known == routes_.end()) known = routes_.emplace(fingerprint, route_onward_(std::move(stream))).first;
    return known->second;
  }

  const ShapeLedger& ledger_;
  Stream stream_;
  std::function<Route(Stream)> route_onward_;
  std::unordered_map<uint64_t, Route> routes_;
  std::vector<std::pair<std::string, FieldFinder>> keys_;
  uint64_t epoch_ = 0;
  ShapeLedger::Entry* entry_ = nullptr;
  ShapePtr routed_shape_;
  uint64_t routed_revision_ = 0;
  CoveredFields covered_;  // By routed_shape_, which only ever widens.
  Route* route_ = nullptr;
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
