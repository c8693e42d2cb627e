#include "stages/postgres_output/postgres_output.h"

#include <fmt/core.h>

#include <mutex>
#include <unordered_map>
#include <utility>

#include "engine/json/strings.h"
#include "engine/table/table_sink.h"
#include "stages/postgres_output/catalog.h"
#include "stages/postgres_output/copy_format.h"
#include "stages/postgres_output/other_types.h"
#include "stages/postgres_output/writer.h"

namespace distributary {
namespace postgres {
namespace {

class Store final : public TableStore {
 public:
  Store(std::string url, Naming naming, size_t connections)
      : TableStore({.columns = 1597,    // Of 1600, a staged row takes two, and the version may come late.
                    .key_bytes = 2600,  // A B-tree entry holds 2704.
                    .values_that_always_fit = postgres::values_that_always_fit,
                    .text_holds_nul = false,
                    .names_ignore_case = false,
                    .tables_in_transaction = 64,  // Each takes up to a dozen of the server's 6400 locks.
                    .bytes_in_memory = size_t{80} << 20,
                    .bytes_for_commit = size_t{4} << 20,
                    .bytes_for_table = size_t{64} << 10,
                    .commit_interval_ms = 1000}),
        connections_(connections),
        url_(std::move(url)),
        naming_(std::move(naming)) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("PostgreSQL tables in {}schema {}",
                       naming_.schema_from_name ? "the schemas that their names give, or else " : "",
                       quote(naming_.schema));
  }

  void open() override {
    connection_ = std::make_unique<Connection>(url_);
    past_ = Catalog(*connection_, naming_.schema).open();
  }
  [[nodiscard]] bool is_open() const override { return connection_ != nullptr; }
  std::vector<KnownTable> survey() override { return past_.tables; }
  std::vector<Mark> take_marks() override { return std::exchange(past_.marks, {}); }
  [[nodiscard]] size_t writers_for(std::span<const size_t> /*table_bytes*/) const override { return connections_; }
  [[nodiscard]] std::unique_ptr<TableWriter> writer() override { return make_writer(url_, naming_); }

  [[nodiscard]] std::string table_name(const std::string& stream) const override {
    const Address address = naming_.address_of(stream);
    return address.schema + '.' + address.table;
  }
  [[nodiscard]] std::string column_name(std::string name) const override {
    return postgres::column_name(std::move(name));
  }
  [[nodiscard]] ColumnType nearest_type(const ColumnType& wanted) const override { return wanted; }

  // A table that we make has no rule that a row could break.
  [[nodiscard]] bool may_refuse(const Table& table) const override { return table.is_stored; }

  [[nodiscard]] TablePtr find(const std::string& stream) override {
    const std::lock_guard lock(mutex_);
    if (const auto known = found_.find(stream); known != found_.end()) return known->second;
    const Address address = naming_.address_of(stream);
    connection_->set_subject("table " + address.sql());
    std::optional<StoredTable> stored = Catalog(*connection_, naming_.schema).describe({&address, 1})[0];
    if (stored && stored->lineage && stored->lineage->stream != stream)
      throw shared_table(table_name(stream), stored->lineage->stream, stream);
    if (!stored) return found_[stream] = nullptr;
    TablePtr& shared = by_fingerprint_[stored->table.fingerprint()];
    if (!shared) shared = std::make_shared<Table>(std::move(stored->table));
    return found_[stream] = shared;
  }

  [[nodiscard]] std::optional<std::string_view> convert(const ColumnType& type, const Cell& cell,
                                                        Arena& scratch) override {
    if (const auto bytes = type.native == "uuid" ? uuid_bytes(cell, scratch) : std::nullopt) return bytes;
    if (!is_open()) return "";
    const std::lock_guard lock(mutex_);
    return other_types_.convert(*connection_, type.native, cell, scratch);
  }

  [[nodiscard]] std::vector<Value> take_excess(const Table& table, std::vector<Value>& values) const override {
    return postgres::take_excess(table, values);
  }
  void encode(const RowLayout& layout, std::span<const Value> values, Buffer& out) const override {
    encode_fields(layout, values, out);
  }

 private:
  size_t connections_;
  std::string url_;
  Naming naming_;
  Past past_;
  std::mutex mutex_;
  std::unique_ptr<Connection> connection_;  // For the workers' questions.
  std::unordered_map<std::string, TablePtr> found_;
  std::unordered_map<uint64_t, TablePtr> by_fingerprint_;
  OtherTypes other_types_;
};

}  // namespace
}  // namespace postgres

std::unique_ptr<Sink> make_postgres_output(Options& options, const OutputRequest& request) {
  if (request.path)
    options.refuse("path", "postgres output has no path", "remove it, or -o; the database is named by url");
  const std::string url = options.text("url").value_or("");
  if (const std::optional<Problem> problem = postgres::check_url(url))
    options.refuse("url", problem->cause, problem->remedy);
  postgres::Naming naming{options.text("schema").value_or("public"), options.flag("schema_from_name").value_or(false)};
  if (naming.schema.empty() || naming.schema.size() > postgres::longest_name ||
      naming.schema.find('\0') != std::string::npos)
    options.refuse("schema", "\"schema\" must be a name of 1 to 63 bytes", "leave it out to mean public");
  const auto connections = static_cast<size_t>(options.integer("connections", 1).value_or(4));
  return make_table_sink(options, request, std::make_shared<postgres::Store>(url, std::move(naming), connections));
}

}  // namespace distributary
