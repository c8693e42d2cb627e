// One table within a transaction that has locked it, and the statements that change its form or retire its rows.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "stages/postgres_output/catalog.h"
#include "stages/postgres_output/connection.h"

namespace distributary::postgres {

// As in `"a", "b"`.
[[nodiscard]] std::string name_list(const std::vector<std::string>& names);

class OpenTable {
 public:
  OpenTable(Connection& connection, Address address, std::optional<StoredTable> stored)
      : connection_(connection),
        address_(std::move(address)),
        sql_(address_.sql()),
        exists_(stored.has_value()),
        stored_(std::move(stored).value_or(StoredTable())) {}

  [[nodiscard]] Connection& connection() const { return connection_; }
  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] const std::string& sql() const { return sql_; }
  [[nodiscard]] bool exists() const { return exists_; }
  // As it is now, with this transaction's changes.
  StoredTable& stored() { return stored_; }

  void define(const Table& definition);
  // Does nothing if it has the column.
  void add_own_column(const char* name, ColumnType::Base base);
  void clear();
  // These two are as for a TableWriter.
  [[nodiscard]] RowCounts count_rows() const;
  void retire(const std::set<int64_t>& versions, int64_t adopting);

  // These two change the type of a column of `relation`, which is this table or a staged copy. Values that the new
  // type cannot hold move to `_unmapped_data`, so `relation` needs that column if it has any.
  [[nodiscard]] bool has_misfits(const std::string& relation, const Column& column, const ColumnType& type) const;
  void retype(const std::string& relation, const Column& column, const ColumnType& type,
              const ColumnType* unmapped) const;

 private:
  void create(const Table& definition);
  [[nodiscard]] std::string commenting(const Column& column) const;  // A statement, or nothing.
  void change(std::vector<Column> columns, const Table& definition);
  // Returns false if the column must stay a date. Then the staged rows are cast to it.
  [[nodiscard]] bool widen(const Column& old, const Column& wider, bool is_key) const;
  // A view, rule, policy or trigger that keeps the column's type from changing, or nothing.
  [[nodiscard]] std::string dependent_of(const Column& column) const;
  [[nodiscard]] std::map<std::string, std::string> changeable_comments() const;
  [[nodiscard]] std::string version_of_row() const;  // An SQL expression.
  void index_times(const Column& column);

  Connection& connection_;
  Address address_;
  std::string sql_;
  bool exists_;
  StoredTable stored_;
};

}  // namespace distributary::postgres
