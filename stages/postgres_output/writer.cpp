#include "stages/postgres_output/writer.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "stages/postgres_output/catalog.h"
#include "stages/postgres_output/held_deletions.h"
#include "stages/postgres_output/open_table.h"
#include "stages/postgres_output/row_load.h"

namespace distributary::postgres {
namespace {

constexpr const char* all_constraints = "ALL";

class Writer final : public TableWriter {
 public:
  Writer(std::shared_ptr<Server> server, const TableStore& store, Naming naming)
      : store_(store),
        naming_(std::move(naming)),
        connection_(std::move(server)),
        catalog_(connection_, naming_.fit(naming_.schema)) {}

  void begin(std::span<LoadedTable* const> tables) override {
    std::vector<Address> addresses;
    for (const LoadedTable* table : tables) {
      const Address& address = addresses.emplace_back(naming_.address_of(table->lineage.stream));
      if (table->is_declared && schemas_.insert(address.schema).second) catalog_.create_schema(address.schema);
    }
    tables_.assign(tables.begin(), tables.end());
    lock(addresses);
    std::vector<std::optional<StoredTable>> found = catalog_.describe(addresses);
    open_.clear();
    for (size_t at = 0; at < tables.size(); ++at) {
      LoadedTable& table = *tables[at];
      OpenTable open(connection_, addresses[at], std::move(found[at]));
      if (!table.may_use(addresses[at].table, open.stored().lineage)) continue;
      if (table.is_declared) open.stored().lineage = table.lineage;
      table.notes = open.stored().notes;
      table.marks = catalog_.marks_of(addresses[at], open.stored());
      open_.emplace(&table, std::move(open));
    }
  }

  void clear(LoadedTable& table) override {
    if (OpenTable* open = find(table)) open->clear();
  }

  void define(LoadedTable& table, const Table& definition) override {
    change(table, [&](OpenTable& open) { open.define(definition); });
  }

  void apply(LoadedTable& table, const std::shared_ptr<const Changes>& changes, std::span<const Change> rows) override {
    change(table, [&](OpenTable& open) {
      // What this transaction did before may break a constraint until more tables are loaded. Then it stays deferred.
      const bool checks_at_once = !checked_at_once_.empty() && !connection_.attempt([this] {
        connection_.run(fmt::format("SET CONSTRAINTS {} IMMEDIATE", fmt::join(checked_at_once_, ", ")));
      });
      load_rows(table, open, changes, rows);
      if (checks_at_once) connection_.queue("SET CONSTRAINTS ALL DEFERRED");
    });
  }

  RowCounts count_rows(LoadedTable& table) override {
    const OpenTable* open = find(table);
    return open != nullptr ? open->count_rows() : RowCounts();
  }

  void retire(LoadedTable& table, const std::set<int64_t>& versions, int64_t adopting) override {
    change(table, [&](OpenTable& open) { open.retire(versions, adopting); });
  }

  uint64_t complete(LoadedTable& /*table*/) override { return std::exchange(superseded_, 0); }

  std::vector<LoadedTable*> commit() override {
    if (is_void_ || !held_.release()) return start_again();
    std::string sql;
    for (auto& [table, open] : open_) {
      if (!open.exists()) continue;
      ++open.stored().revision;
      sql += catalog_.saving(open.address(), open.stored(), *table);
    }
    connection_.set_subject("");
    if (!commit_with(sql)) return start_again();
    held_ = {};
    checked_at_once_.clear();
    lost_commits_ = 0;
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
      listed += (listed.empty() ? "" : ", ") + literal(name);
    }
    connection_.set_subject("table " + *names.begin() +
                            (names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : ""));
    connection_.begin(listed);
    const Result existing =
        connection_.run(fmt::format("SELECT {}; SELECT string_agg(name, ', ') FROM unnest(ARRAY[{}]) name JOIN "
                                    "pg_class ON oid = to_regclass(name) WHERE relkind IN ('r', 'p')",
                                    locks, listed));
    if (!existing.at(0, 0).empty()) connection_.run(fmt::format("LOCK {} IN ROW EXCLUSIVE MODE", existing.at(0, 0)));
  }

  void load_rows(LoadedTable& table, OpenTable& open, const std::shared_ptr<const Changes>& changes,
                 std::span<const Change> rows) {
    const RowLoad::Manner manner{store_.goes_on_after_refusals,
                                 [this](const Change& row) { return open_.size() > 1 && held_.may_hold(row); }};
    const Change* first = rows.data();
    const Table* latest = nullptr;
    uint64_t fingerprint = 0;
    const auto load_up_to = [&](const Change* end) {
      if (latest != nullptr && (manner.goes_on_after_refusals || table.refusals.empty())) {
        held_.give_up_on(open);
        RowLoad::Outcome outcome = RowLoad(open, *latest, {first, end}, manner).run(habits_[&table]);
        superseded_ += outcome.superseded;
        table.refusals.insert(table.refusals.end(), outcome.refusals.begin(), outcome.refusals.end());
        held_.hold(open, *latest, changes, std::move(outcome.held_deletions));
      }
      first = end;
      latest = nullptr;
    };
    for (const Change& row : rows) {
      if (row.action == Change::Action::skip) continue;
      if (latest == nullptr || row.layout->fingerprint != fingerprint) {
        const Table* own = row.layout->table.get();
        fingerprint = row.layout->fingerprint;
        if (latest != nullptr && !only_adds_columns(*latest, *own)) load_up_to(&row);
        latest = own;
      }
    }
    load_up_to(rows.data() + rows.size());
  }

  // A table cannot be altered while checks of its rows are deferred.
  void change(LoadedTable& table, const std::function<void(OpenTable&)>& work) {
    try {
      if (OpenTable* open = find(table)) work(*open);
    } catch (const ServerError& error) {
      if (error.state != sqlstate::object_in_use || !check_at_once(all_constraints)) throw;
      is_void_ = true;
    }
  }

  // Returns false if the transaction must be done again.
  bool commit_with(const std::string& sql) {
    constexpr int most_lost_commits = 3;
    Connection::Commit outcome{};
    try {
      outcome = connection_.commit(sql);
    } catch (const ServerError& error) {
      // A deferred constraint does not say which row broke it.
      if (!error.refusal || !check_at_once(error.constraint)) throw;
      return false;
    }
    if (outcome == Connection::Commit::found_done) confirm_revisions();
    if (outcome != Connection::Commit::found_undone) return true;
    if (++lost_commits_ < most_lost_commits) return false;
    throw Error::data(
        {fmt::format("PostgreSQL: the connection was lost at {} commits in a row, and none took effect", lost_commits_),
         fmt::format("once the server is back, {}", how_to_resume)});
  }

  // After a crash or a failover, the id of our transaction may have been given to another.
  void confirm_revisions() {
    for (auto& [table, open] : open_) {
      if (!open.exists()) continue;
      const std::optional<StoredTable> stored = catalog_.describe({&open.address(), 1})[0];
      if (!stored || stored->revision < open.stored().revision)
        throw commit_in_doubt(fmt::format("the server says so, but table {} does not show it", open.sql()));
    }
  }

  // For the next try of this transaction; all constraints, if naming one is no help. Returns false if nothing is left.
  bool check_at_once(const std::string& constraint) {
    if (std::ranges::count(checked_at_once_, all_constraints) != 0) return false;
    if (constraint.empty() || constraint == all_constraints || std::ranges::count(checked_at_once_, constraint) != 0) {
      checked_at_once_.assign(1, all_constraints);
    } else {
      checked_at_once_.push_back(constraint);
    }
    return true;
  }

  std::vector<LoadedTable*> start_again() {
    connection_.roll_back();
    held_.start_again();
    is_void_ = false;
    return tables_;
  }

  OpenTable* find(LoadedTable& table) {
    const auto open = open_.find(&table);
    if (is_void_ || open == open_.end()) return nullptr;
    connection_.set_subject("table " + open->second.sql());
    return &open->second;
  }

  const TableStore& store_;
  Naming naming_;
  Connection connection_;
  Catalog catalog_;
  std::set<std::string> schemas_;
  uint64_t superseded_ = 0;
  std::unordered_map<LoadedTable*, OpenTable> open_;
  std::unordered_map<const LoadedTable*, RowLoad::Habits> habits_;
  std::vector<LoadedTable*> tables_;  // Of this transaction.
  bool is_void_ = false;              // It has failed, and commit() will have it done again.
  // These last through all its tries.
  HeldDeletions held_;
  std::vector<std::string> checked_at_once_;
  int lost_commits_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> make_writer(std::shared_ptr<Server> server, const TableStore& store,
                                         const Naming& naming) {
  return std::make_unique<Writer>(std::move(server), store, naming);
}

}  // namespace distributary::postgres
