#include "stages/postgres_output/postgres_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <mutex>
#include <set>
#include <unordered_map>
#include <utility>

#include "engine/base/time_text.h"
#include "engine/json/strings.h"
#include "engine/table/table_sink.h"
#include "stages/postgres_output/catalog.h"
#include "stages/postgres_output/copy_format.h"
#include "stages/postgres_output/other_types.h"
#include "stages/postgres_output/references.h"
#include "stages/postgres_output/writer.h"

namespace distributary {
namespace postgres {
namespace {

class Store final : public TableStore {
 public:
  Store(std::string url, Naming naming, size_t connections, std::optional<std::chrono::milliseconds> lock_timeout)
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
        server_(
            std::make_shared<Server>(std::move(url), lock_timeout, [this](const Problem& problem) { warn(problem); })),
        naming_(std::move(naming)) {
    naming_.fit = [this](const std::string& name) { return fit(name); };
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("PostgreSQL tables in {}schema {}",
                       naming_.schema_from_name ? "the schemas that their names give, or else " : "",
                       quote(naming_.schema));
  }

  void open() override {
    connection_ = std::make_unique<Connection>(server_);
    catalog_ = std::make_unique<Catalog>(*connection_, fit(naming_.schema));
    if (!only_looks) catalog_->open(naming_);
    has_state_ = !only_looks || catalog_->has_state();
    if (has_state_) known_ = catalog_->survey();
    has_foreign_keys_ = has_foreign_keys(*connection_);
  }
  [[nodiscard]] bool is_open() const override { return connection_ != nullptr; }
  std::vector<KnownTable> survey() override { return known_; }

  std::vector<MarkedTable> look_up(std::span<const std::string> streams) override {
    if (streams.empty() || !has_state_) return {};
    std::vector<Address> addresses;
    for (const std::string& stream : streams) addresses.push_back(naming_.address_of(stream));
    const std::lock_guard lock(mutex_);
    connection_->set_subject("");
    const std::vector<std::optional<StoredTable>> found = catalog_->describe(addresses);
    std::vector<MarkedTable> tables;
    for (size_t at = 0; at < streams.size(); ++at) {
      const std::optional<StoredTable>& stored = found[at];
      if (stored && stored->lineage && stored->lineage->stream == streams[at])
        tables.push_back({{*stored->lineage, stored->notes}, catalog_->marks_of(addresses[at], *stored)});
    }
    return tables;
  }

  std::vector<std::string> streams_with_old_marks() override {
    std::set<std::string> streams;
    for (const KnownTable& table : known_) streams.insert(table.lineage.stream);
    return {streams.begin(), streams.end()};
  }

  [[nodiscard]] std::unique_ptr<HistoryStore> history() override {
    const std::lock_guard lock(mutex_);
    return history_in_table(*connection_, mutex_, fit(naming_.schema), !only_looks || catalog_->has_history());
  }

  [[nodiscard]] bool has_related() const override { return has_foreign_keys_; }
  [[nodiscard]] size_t writers_for(std::span<const size_t> /*table_bytes*/) const override { return connections_; }
  [[nodiscard]] std::unique_ptr<TableWriter> writer() override { return make_writer(server_, *this, naming_); }

  [[nodiscard]] std::vector<size_t> related(std::span<const std::string> streams) override {
    if (!has_foreign_keys_) return {};
    std::vector<Address> addresses;
    for (const std::string& stream : streams) addresses.push_back(naming_.address_of(stream));
    const std::lock_guard lock(mutex_);
    connection_->set_subject("");
    return parents_first(*connection_, addresses);
  }

  [[nodiscard]] std::string table_name(const std::string& stream) const override {
    const Address address = naming_.address_of(stream);
    return address.schema + '.' + address.table;
  }
  [[nodiscard]] std::string column_name(std::string name) const override {
    return fit(postgres::column_name(std::move(name)));
  }
  [[nodiscard]] ColumnType nearest_type(const ColumnType& wanted) const override { return wanted; }

  // A table that we make has no rule that a row could break.
  [[nodiscard]] bool may_refuse(const Table& table) const override { return table.is_stored; }

  [[nodiscard]] bool restricts_text() const override { return server_->encoding.lacks_characters(); }
  [[nodiscard]] bool holds_text(std::string_view text) override {
    return !restricts_text() || is_ascii(text) || holds_all(text, width_of_);
  }
  [[nodiscard]] size_t length_of(std::string_view text) const override {
    return server_->encoding.is_bytes() ? text.size() : TableStore::length_of(text);
  }

  [[nodiscard]] TablePtr find(const std::string& stream) override {
    const std::lock_guard lock(mutex_);
    if (const auto known = found_.find(stream); known != found_.end()) return known->second;
    const Address address = naming_.address_of(stream);
    connection_->set_subject("table " + address.sql());
    std::optional<StoredTable> stored = catalog_->describe({&address, 1})[0];
    if (stored && stored->lineage && stored->lineage->stream != stream)
      throw shared_table(table_name(stream), stored->lineage->stream, stream);
    if (!stored) return found_[stream] = nullptr;
    TablePtr& shared = by_fingerprint_[stored->table.fingerprint()];
    if (!shared) shared = std::make_shared<Table>(std::move(stored->table));
    return found_[stream] = shared;
  }

  [[nodiscard]] Digits digits_in(const std::string& stream, const std::string& column) override {
    const std::lock_guard lock(mutex_);
    const Address address = naming_.address_of(stream);
    connection_->set_subject("table " + address.sql());
    return catalog_->digits_in(address, column);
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
    if (server_->encoding.is_utf8()) return encode_fields(layout, values, out);
    // The server may be unable to convert an escape in jsonb, even that of a character which it can store.
    thread_local std::vector<Value> spelled;
    thread_local Arena texts;
    texts.clear();
    spelled.assign(values.begin(), values.end());
    for (Value& value : spelled) {
      if ((*layout.table)[value.column].type.base == ColumnType::Base::jsonb &&
          value.text.find("\\u") != std::string_view::npos)
        value.text = texts.copy(spell_out_escapes(value.text, [](char32_t) { return true; }));
    }
    encode_fields(layout, spelled, out);
  }

 private:
  [[nodiscard]] std::string fit(const std::string& name) const {
    return restricts_text() && !is_ascii(name) ? fit_name(name, width_of_) : name;
  }

  const WidthOf width_of_ = [this](char32_t character) {
    if (const std::optional<size_t> known = server_->encoding.known_width(character)) return *known;
    const std::lock_guard lock(mutex_);
    return connection_->width_of(character);
  };
  size_t connections_;
  std::shared_ptr<Server> server_;
  Naming naming_;
  bool has_state_ = false;
  std::vector<KnownTable> known_;
  bool has_foreign_keys_ = false;
  std::recursive_mutex mutex_;              // Looking for a table may need a question about its name.
  std::unique_ptr<Connection> connection_;  // For the workers' questions.
  std::unique_ptr<Catalog> catalog_;
  std::unordered_map<std::string, TablePtr> found_;
  std::unordered_map<uint64_t, TablePtr> by_fingerprint_;
  OtherTypes other_types_;
};

// As PostgreSQL spells its setting of that name: a bare number is of milliseconds.
std::optional<std::chrono::milliseconds> read_lock_timeout(Options& options) {
  static const std::unordered_map<std::string_view, double> units{
      {"", 1}, {"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"min", 60e3}, {"h", 3600e3}, {"d", 86400e3}};
  const std::optional<std::string> written = options.text("lock_timeout");
  if (!written) return std::nullopt;
  double number = -1;
  std::string_view rest(std::from_chars(written->data(), written->data() + written->size(), number).ptr,
                        written->data() + written->size());
  skip_spaces(rest);
  if (const auto unit = units.find(rest); unit != units.end() && number >= 0 && number * unit->second <= INT32_MAX)
    return std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::duration<double, std::milli>(number * unit->second));
  options.refuse("lock_timeout", "\"lock_timeout\" must be a time of at most 24 days",
                 "write it as in 500ms, 60s or 5min; 0 means no limit");
  return std::nullopt;
}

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
  return make_table_sink(
      options, request,
      std::make_shared<postgres::Store>(url, std::move(naming), connections, postgres::read_lock_timeout(options)));
}

}  // namespace distributary
