#include "engine/table/batching_sink.h"

#include <fmt/core.h>

#include <utility>

#include "engine/table/encoded_rows.h"

namespace distributary {
namespace {

int64_t version_in(const Json& activation) {
  if (const std::optional<int64_t> version = activation["version"].to_integer()) return *version;
  throw Error::data(
      {fmt::format("the version {} of an ACTIVATE_VERSION is not a 64-bit integer", activation["version"].dump()),
       "correct the message"});
}

}  // namespace

BatchingSink::BatchingSink(std::shared_ptr<TableStore> the_store, std::optional<std::string> load_id, bool the_erases)
    : store(std::move(the_store)), erases(the_erases), batcher(progress, std::move(load_id), erases) {}

std::unique_ptr<Encoded> BatchingSink::make_encoded() const { return std::make_unique<EncodedRows>(); }

std::unique_ptr<Step> BatchingSink::bind(const SchemaPtr& schema) const {
  return make_row_encoder(*store, schema->traits().table);
}

void BatchingSink::admit(const Stream& stream) {
  const auto [owner, is_free] = owners_.emplace(store->table_name(stream.name), stream.name);
  if (owner->second != stream.name) throw shared_table(owner->first, owner->second, stream.name);
}

void BatchingSink::declare(const Stream& stream) {
  batcher.declare(stream.id, Lineage::of(stream), stream.schema->traits().table);
}

void BatchingSink::activate(const std::string& stream, const Json& message) {
  batcher.activate(stream, version_in(message), position_);
}

std::vector<Lineage> BatchingSink::absent_tables(const std::string& source) {
  std::vector<Lineage>& lineages = derived_before()[source];
  std::erase_if(lineages, [this](const Lineage& lineage) { return batcher.is_declared(lineage.stream); });
  return lineages;
}

BatchingSink::BySource& BatchingSink::derived_before() {
  if (derived_before_) return *derived_before_;
  BySource& derived = derived_before_.emplace();
  for (Lineage& lineage : store->survey()) {
    if (!lineage.splits.empty()) derived[lineage.source].push_back(std::move(lineage));
  }
  return derived;
}

}  // namespace distributary
