// A sink that gathers rows, activations and STATE into batches for a store. What becomes of a batch is left open.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/stage/sink.h"
#include "engine/table/batcher.h"
#include "engine/table/progress.h"
#include "engine/table/store.h"

namespace distributary {

class BatchingSink : public Sink {
 public:
  // The last two are as for Batcher.
  BatchingSink(std::shared_ptr<TableStore> the_store, std::optional<std::string> load_id, bool the_erases);

  const std::shared_ptr<TableStore> store;
  const bool erases;

  [[nodiscard]] std::shared_ptr<TableStore> tables() const override { return store; }
  [[nodiscard]] std::unique_ptr<Encoded> make_encoded() const override;
  [[nodiscard]] std::unique_ptr<Step> bind(const SchemaPtr& schema) const override;
  void admit(const Stream& stream) override;
  void advance(const Encoded& /*encoded*/, size_t position) override { position_ = position; }
  void declare(const Stream& stream) override;
  void activate(const std::string& stream, const Json& message) override;
  void withhold() override { batcher.withhold(position_); }
  std::vector<Lineage> absent_tables(const std::string& source) override;

 protected:
  using BySource = std::unordered_map<std::string, std::vector<Lineage>>;

  BySource& derived_before();

  Progress progress;
  Batcher batcher;

 private:
  std::unordered_map<std::string, std::string> owners_;  // Of table names.
  std::optional<BySource> derived_before_;
  size_t position_ = 0;
};

}  // namespace distributary
