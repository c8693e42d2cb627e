#include "stages/postgres_output/history_table.h"

#include <fmt/core.h>

#include "engine/base/unicode.h"

namespace distributary::postgres {
namespace {

class TableHistory final : public HistoryStore {
 public:
  TableHistory(Connection& connection, std::recursive_mutex& mutex, const std::string& schema, bool exists)
      : connection_(connection), mutex_(mutex), table_(Address{schema, history_table}.sql()), exists_(exists) {}

  [[nodiscard]] std::string where() const override { return "table " + table_; }

  [[nodiscard]] std::optional<std::string> get(uint64_t number) override {
    constexpr uint32_t bigint_type = 20;
    if (!exists_) return std::nullopt;
    const std::lock_guard lock(mutex_);
    connection_.set_subject(where());
    const Result result = connection_.run_with(fmt::format("SELECT bytes FROM {} WHERE number = $1", table_),
                                               bigint_type, std::to_string(number));
    return result.rows() == 0 ? std::nullopt : std::optional<std::string>(result.at(0, 0));
  }

  [[nodiscard]] bool put_if_absent(uint64_t number, std::string_view bytes) override {
    const std::lock_guard lock(mutex_);
    connection_.set_subject(where());
    // It is safe to send twice. Any commit that rests on it comes later in the server's log.
    connection_.run(
        fmt::format("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; INSERT INTO {} VALUES ({}, decode('{}', 'hex')) "
                    "ON CONFLICT DO NOTHING",
                    table_, number, to_hex(bytes)));
    return get(number) == bytes;
  }

 private:
  Connection& connection_;
  std::recursive_mutex& mutex_;
  std::string table_;
  bool exists_;
};

}  // namespace

std::string creating_history(const std::string& schema) {
  return fmt::format("CREATE TABLE {} (number bigint PRIMARY KEY, bytes bytea NOT NULL)",
                     Address{schema, history_table}.sql());
}

std::unique_ptr<HistoryStore> history_in_table(Connection& connection, std::recursive_mutex& mutex,
                                               const std::string& schema, bool exists) {
  return std::make_unique<TableHistory>(connection, mutex, schema, exists);
}

OldMarksTable::OldMarksTable(Connection& connection, const std::string& schema)
    : connection_(connection), table_(Address{schema, own_prefix + std::string("files")}.sql()) {}

bool OldMarksTable::has_any() {
  if (!has_any_) {
    has_any_ = connection_.run(fmt::format("SELECT WHERE to_regclass({}) IS NOT NULL", literal(table_))).rows() != 0 &&
               connection_.run(fmt::format("SELECT FROM {} LIMIT 1", table_)).rows() != 0;
  }
  return *has_any_;
}

std::vector<OldMark> OldMarksTable::marks_of(const Address& address) {
  if (!has_any()) return {};
  const Result result =
      connection_.run(fmt::format("SELECT bytes, hash, head, load_id, gaps FROM {} WHERE relation = to_regclass({})",
                                  table_, literal(address.sql())));
  std::vector<OldMark> marks;
  for (int row = 0; row < result.rows(); ++row) {
    const auto bits = [&](int column) {
      return static_cast<uint64_t>(std::stoll(std::string(result.at(row, column))));
    };
    marks.push_back(
        {bits(0), bits(1), bits(2), connection_.as_written(result.at(row, 3)), std::string(result.at(row, 4))});
  }
  return marks;
}

std::string OldMarksTable::dropping(const Address& address) const {
  return fmt::format("DELETE FROM {} WHERE relation = to_regclass({});", table_, literal(address.sql()));
}

std::string OldMarksTable::dropping_orphans() {
  return has_any() ? fmt::format("DELETE FROM {} WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation);", table_)
                   : "";
}

}  // namespace distributary::postgres
