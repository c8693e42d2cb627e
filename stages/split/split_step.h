// Routes one stream's records by their split values. It keeps a route for each spelling of the values that it has met,
// so a record costs one look-up.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/arena.h"
#include "engine/base/hash_index.h"
#include "engine/stage/stage.h"
#include "stages/split/name_template.h"
#include "stages/split/registry.h"

namespace distributary {

enum class OnMissing : uint8_t { fallback, drop, fail };

struct SplitSettings {
  NameTemplate name_template;
  bool drop = false;
  std::optional<OnMissing> on_missing;
};

class SplitStep final : public Step {
 public:
  // `registry` may be null.
  SplitStep(const SplitSettings& settings, Registry* registry, const Binding& binding);

  Outcome apply(Record& record) override;
  void recall(std::vector<const Stream*>& streams) override;

 private:
  // The spelling's text follows directly, so that the processor can fetch both at once.
  struct Branch {
    Route route;
    size_t spelling_size;

    [[nodiscard]] std::string_view spelling() const { return {reinterpret_cast<const char*>(this + 1), spelling_size}; }
  };

  Outcome apply_in_full(Record& record);
  Branch& branch_for(const Record& record, std::string_view spelling);
  std::string_view join(std::string_view spelling, std::string_view json);
  std::optional<Outcome> on_missing(Record& record, size_t field) const;
  Branch* add_branch(const Record& record, std::string_view spelling);
  Route plan(SplitKey key);

  // What every record needs comes first: with many streams, each cache line of a step costs a miss.
  HashIndex<Branch> index_;
  std::optional<FieldFinder> only_finder_;  // Set if it reads one field, and leaves it there.
  std::vector<FieldFinder> finders_;
  const SplitSettings& settings_;
  Deriver* deriver_;
  Registry* registry_;
  Stream stream_;
  SchemaPtr schema_when_complete_;  // Without the split fields, if they are dropped.
  std::function<Route(Stream)> route_onward_;
  Arena branches_;
  Buffer joined_;
  std::optional<std::vector<Route>> remembered_;
};

}  // namespace distributary
