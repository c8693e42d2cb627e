#include "stages/postgres_output/writer.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "stages/postgres_output/catalog.h"
#include "stages/postgres_output/open_table.h"
#include "stages/postgres_output/row_load.h"

namespace distributary::postgres {
namespace {

// A server may be set to confirm commits before they are durable, and STATE must not get ahead of them. And a
// statement that waits for a lock, with others queued behind it, must end when we do.
constexpr const char* begin_transaction =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL extra_float_digits = 3; SET LOCAL TimeZone = 'UTC'; "
    "SET LOCAL work_mem = '64MB'; SET LOCAL jit = off; "
    "SELECT set_config('client_connection_check_interval', '1000', true) "
    "WHERE current_setting('client_connection_check_interval', true) = '0'; "
    "SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'; ";

class Writer final : public TableWriter {
 public:
  Writer(const std::string& url, Naming naming)
      : naming_(std::move(naming)), connection_(url), catalog_(connection_, naming_.schema) {}

  void begin(std::span<LoadedTable* const> tables) override {
    std::vector<Address> addresses;
    for (const LoadedTable* table : tables) {
      const Address& address = addresses.emplace_back(naming_.address_of(table->lineage.stream));
      if (table->is_declared && schemas_.insert(address.schema).second) catalog_.create_schema(address.schema);
    }
    connection_.set_subject("");
    lock(addresses);
    std::vector<std::optional<StoredTable>> found = catalog_.describe(addresses);
    open_.clear();
    for (size_t at = 0; at < tables.size(); ++at) {
      LoadedTable& table = *tables[at];
      OpenTable open(connection_, addresses[at], std::move(found[at]));
      if (!table.may_use(addresses[at].table, open.stored().lineage)) continue;
      if (table.is_declared) open.stored().lineage = table.lineage;
      table.notes = open.stored().notes;
      if (table.revision != open.stored().revision)
        table.marks = open.stored().revision == 0 ? Marks() : catalog_.marks_of(addresses[at]);
      table.revision = open.stored().revision;
      open_.emplace(&table, std::move(open));
    }
  }

  void clear(LoadedTable& table) override {
    if (OpenTable* open = find(table)) open->clear();
  }

  void define(LoadedTable& table, const Table& definition) override {
    if (OpenTable* open = find(table)) open->define(definition);
  }

  void apply(LoadedTable& table, const std::shared_ptr<const Changes>& /*changes*/,
             std::span<const Change> rows) override {
    OpenTable* open = find(table);
    if (open == nullptr) return;
    const Change* first = rows.data();
    const Table* latest = nullptr;
    uint64_t fingerprint = 0;
    const auto load_up_to = [&](const Change* end) {
      if (latest != nullptr) superseded_ += RowLoad(*open, *latest, {first, end}).run(has_met_key_[&table]);
      first = end;
      latest = nullptr;
    };
    for (const Change& change : rows) {
      if (change.action == Change::Action::skip) continue;
      if (latest == nullptr || change.layout->fingerprint != fingerprint) {
        const Table* own = change.layout->table.get();
        fingerprint = change.layout->fingerprint;
        if (latest != nullptr && !only_adds_columns(*latest, *own)) load_up_to(&change);
        latest = own;
      }
    }
    load_up_to(rows.data() + rows.size());
  }

  RowCounts count_rows(LoadedTable& table) override {
    const OpenTable* open = find(table);
    return open != nullptr ? open->count_rows() : RowCounts();
  }

  void retire(LoadedTable& table, const std::set<int64_t>& versions, int64_t adopting) override {
    if (OpenTable* open = find(table)) open->retire(versions, adopting);
  }

  uint64_t complete(LoadedTable& /*table*/) override { return std::exchange(superseded_, 0); }

  std::vector<LoadedTable*> commit(const std::function<bool(const Marks&)>& /*concerns_us*/) override {
    std::string sql;
    for (auto& [table, open] : open_) {
      if (!open.exists()) {
        table->revision.reset();
        continue;
      }
      table->revision = ++open.stored().revision;
      sql += catalog_.saving(open.address(), open.stored(), *table);
    }
    connection_.set_subject("");
    connection_.run(sql + "COMMIT");
    return {};
  }

 private:
  // Our loads take turns by name, in one order, which covers tables that do not exist yet. Other sessions are only kept
  // from altering a table between our look at it and our COPY.
  void lock(const std::vector<Address>& addresses) {
    std::set<std::string> names;
    for (const Address& address : addresses) names.insert(address.sql());
    std::string locks;
    std::string listed;
    for (const std::string& name : names) {
      locks += (locks.empty() ? "" : ", ") + locking(name);
      listed += fmt::format("{}({})", listed.empty() ? "" : ", ", literal(name));
    }
    const Result existing =
        connection_.run(fmt::format("{}SELECT {}; SELECT string_agg(name, ', ') FROM (VALUES {}) wanted(name) JOIN "
                                    "pg_class ON oid = to_regclass(name) WHERE relkind IN ('r', 'p')",
                                    begin_transaction, locks, listed));
    if (!existing.at(0, 0).empty()) connection_.run(fmt::format("LOCK {} IN ROW EXCLUSIVE MODE", existing.at(0, 0)));
  }

  OpenTable* find(LoadedTable& table) {
    const auto open = open_.find(&table);
    if (open == open_.end()) return nullptr;
    connection_.set_subject("table " + open->second.sql());
    return &open->second;
  }

  Naming naming_;
  Connection connection_;
  Catalog catalog_;
  std::set<std::string> schemas_;
  uint64_t superseded_ = 0;
  std::unordered_map<LoadedTable*, OpenTable> open_;
  std::unordered_map<const LoadedTable*, bool> has_met_key_;
};

}  // namespace

std::unique_ptr<TableWriter> make_writer(const std::string& url, const Naming& naming) {
  return std::make_unique<Writer>(url, naming);
}

}  // namespace distributary::postgres
