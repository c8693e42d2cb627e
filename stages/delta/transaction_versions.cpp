// The part of a Transaction that counts and retires rows by their version.
#include <fmt/format.h>

#include <algorithm>

#include "engine/columnar/row_format.h"
#include "stages/delta/data_files.h"
#include "stages/delta/transaction.h"

namespace distributary::delta {
namespace {

int64_t version_in(std::string_view row, uint32_t column) {
  int64_t version = no_version;
  for_each_value(row, [&](uint32_t at, std::string_view bytes) {
    if (at == column) version = read_as<int64_t>(bytes.data());
    return at != column;
  });
  return version;
}

// Most files hold one version, which their statistics show.
std::optional<RowCounts> counts_in_statistics(const Json& add, bool has_column) {
  const Json statistics = Json::parse(add["stats"].text()).value_or(Json());
  const std::optional<int64_t> rows = statistics["numRecords"].to_integer();
  const std::optional<int64_t> nulls = has_column ? statistics["nullCount"][version_column].to_integer() : rows;
  const std::optional<int64_t> least = statistics["minValues"][version_column].to_integer();
  if (!rows || !nulls) return std::nullopt;
  RowCounts counts;
  if (*nulls != 0) counts[no_version] = static_cast<uint64_t>(*nulls);
  if (*nulls == *rows) return counts;
  if (!least || least != statistics["maxValues"][version_column].to_integer()) return std::nullopt;
  counts[*least] = static_cast<uint64_t>(*rows - *nulls);
  return counts;
}

}  // namespace

RowCounts Transaction::count_rows_in(const Json& add) const {
  const Table& table = definition_.table();
  const uint32_t column = table.find(version_column);
  if (column != Table::absent && table[column].type.base != ColumnType::Base::integer) {
    throw Error::data({fmt::format("the column {} is not of an integer type", version_column), "write to a new table",
                       snapshot_.root()});
  }
  if (std::optional<RowCounts> counts = counts_in_statistics(add, column != Table::absent)) return std::move(*counts);
  RowCounts counts;
  DataFile(snapshot_.root(), add).read(table, {&column, column != Table::absent ? 1U : 0U}, [&](Buffer& row) {
    ++counts[version_in(row.view(), column)];
    return true;
  });
  return counts;
}

RowCounts Transaction::count_rows() {
  RowCounts counts;
  if (!has_table()) return counts;
  flush();
  for_each_live_file([&](const Json& add) {
    for (const auto& [version, rows] : count_rows_in(add)) counts[version] += rows;
  });
  return counts;
}

void Transaction::retire(const std::set<int64_t>& versions, int64_t adopting) {
  if (!has_table()) return;
  flush();
  if (adopting != no_version) definition_.find_or_add({version_column, ColumnType::of(ColumnType::Base::integer)});
  const auto table = std::make_shared<const Table>(definition_.table());
  const uint32_t column = table->find(version_column);
  for_each_live_file([&](const Json& add) {
    const RowCounts counts = count_rows_in(add);
    const auto is_retired = [&](const auto& count) { return versions.contains(count.first); };
    if (std::ranges::all_of(counts, is_retired)) return remove(add);
    if (std::ranges::none_of(counts, is_retired) && (adopting == no_version || !counts.contains(no_version))) return;
    rewrite(add, DataFile(snapshot_.root(), add), table, [&](Buffer& row) {
      const int64_t version = version_in(row.view(), column);
      if (version == no_version && adopting != no_version) put_value(row, column, bytes_of(adopting));
      return !versions.contains(version);
    });
  });
  write(rewritten_);
}

}  // namespace distributary::delta
