#include "graphs/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "engine/table/store.h"

namespace distributary {
namespace {

struct Nothing final : Encoded {
  void clear() override {}
  [[nodiscard]] size_t position() const override { return 0; }
};

class SchemaCollector final : public Sink {
 public:
  SchemaCollector(const Sink& real, StreamSchemas& schemas)
      : description_(real.describe()), takes_batches_(real.takes_batches()), store_(real.tables()), schemas_(schemas) {}

  [[nodiscard]] std::string describe() const override { return description_; }
  [[nodiscard]] std::shared_ptr<TableStore> tables() const override { return store_; }
  [[nodiscard]] bool takes_batches() const override { return takes_batches_; }
  [[nodiscard]] std::unique_ptr<Encoded> make_encoded() const override { return std::make_unique<Nothing>(); }
  [[nodiscard]] std::unique_ptr<Step> bind(const SchemaPtr& /*schema*/) const override {
    return std::make_unique<DiscardRecord>();
  }
  void start(FileClaims& /*claims*/) override {}
  void declare(const Stream& stream) override { schemas_[stream.name] = stream.schema; }
  void write(const Chunk& /*chunk*/) override {}
  void commit() override {}

 private:
  std::string description_;
  bool takes_batches_;
  std::shared_ptr<TableStore> store_;
  StreamSchemas& schemas_;
};

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

std::string type_of(const Json& property) {
  const Kinds kinds = allowed_kinds(property);
  const std::string type = kinds == Kinds::any() ? "any" : joined(names_in(type_list(kinds)), " or ");
  return property["format"].is(Kind::string) ? fmt::format("{} ({})", type, printable(property["format"].text()))
                                             : type;
}

std::string columns_of(const Schema& schema, const TableStore* store) {
  const std::vector<Json::Member>& properties = schema.body()["properties"].members();
  const std::vector<std::string> keys = schema.keys();
  const TablePtr& table = schema.traits().table;
  size_t width = 0;
  for (const Json::Member& property : properties) width = std::max(width, property.name.size());
  std::string text;
  for (const auto& [name, property] : properties) {
    text += fmt::format("    {:<{}}  {}{}\n", printable(name), std::min<size_t>(width, 48),
                        store != nullptr ? (*table)[table->find(name)].type.name() : type_of(property),
                        std::ranges::count(keys, name) != 0 ? ", key" : "");
  }
  return text.empty() ? "    no declared columns\n" : text;
}

}  // namespace

std::unique_ptr<Sink> make_schema_collector(const Sink& real, StreamSchemas& schemas) {
  return std::make_unique<SchemaCollector>(real, schemas);
}

std::string explain_graph(const Job& job) {
  const auto node = [](std::string_view lane, std::string_view name, const std::string& what) {
    return fmt::format("  {:<8}  {:<9}  {}\n", lane, name, what);
  };
  std::string text =
      "Graph\n" + node("serial", "read", "chunks of whole lines") +
      node("parallel", "parse",
           job.format == InputFormat::singer ? "Singer messages" : "bare records of stream " + quote(job.bare_stream));
  for (const PlacedStage& placed : job.stages) {
    text +=
        node("parallel", placed.name,
             placed.stage->describe() + (placed.streams.empty() ? "" : "; streams " + joined(placed.streams, ", ")));
  }
  text += node("parallel", "serialise", job.sink->tables() ? "records as rows" : "records as JSON");
  text += node("serial", "emit", "each stream's SCHEMA, when it is new or has changed");
  text += node("serial", "write", job.sink->describe());
  return text +
         (job.reject_file ? "Bad records go to " + *job.reject_file + ".\n" : "The first bad record ends the run.\n");
}

std::string explain_streams(const Summary& summary, const StreamSchemas& schemas, const TableStore* store) {
  std::string text =
      fmt::format("\nStreams: {}. Records: {} read, {} written, {} filtered, {} rejected.\n", summary.streams.size(),
                  summary.read(), summary.written, summary.filtered, summary.rejected);
  std::unordered_map<uint64_t, const std::string*> first_with_schema;
  std::unordered_map<std::string, const std::string*> table_owners;
  for (const auto& [name, records] : summary.streams) {
    const Schema& schema = *schemas.at(name);
    const auto [first, is_new] = first_with_schema.emplace(schema.fingerprint(), &name);
    const std::string table = store != nullptr ? store->table_name(name) : table_name(name);
    text +=
        fmt::format("  {}: {} record{}, table {}", printable(name), records, records == 1 ? "" : "s", printable(table));
    if (const auto [owner, is_free] = table_owners.emplace(table, &name); !is_free)
      text += fmt::format(" (the same as that of {})", printable(*owner->second));
    text += is_new ? "\n" + columns_of(schema, store) : fmt::format(", columns as in {}\n", printable(*first->second));
  }
  return text;
}

}  // namespace distributary
