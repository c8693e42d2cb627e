#include "engine/table/absent_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "engine/json/strings.h"

namespace distributary {
namespace {

std::vector<std::string> those_with_rows(TableStore& store, const std::vector<Lineage>& lineages) {
  std::vector<std::string> names;
  for (size_t first = 0; first < lineages.size(); first += store.limits.tables_in_transaction) {
    std::vector<LoadedTable> tables(std::min(store.limits.tables_in_transaction, lineages.size() - first));
    std::vector<LoadedTable*> group;
    for (LoadedTable& table : tables) {
      table.lineage = lineages[first + group.size()];
      group.push_back(&table);
    }
    const std::unique_ptr<TableWriter> writer = store.writer();  // It commits nothing.
    writer->begin(group);
    for (LoadedTable& table : tables) {
      if (!writer->count_rows(table).empty()) names.push_back(store.table_name(table.lineage.stream));
    }
  }
  return names;
}

}  // namespace

std::vector<Lineage> absent_tables_to_empty(TableStore& store, std::vector<Lineage> absent) {
  if (store.absent_tables)
    return store.absent_tables == AbsentTables::empty ? std::move(absent) : std::vector<Lineage>();
  const std::vector<std::string> names = those_with_rows(store, absent);
  if (names.empty()) return {};
  const std::string others = names.size() == 1 ? "" : fmt::format(" and {} more", names.size() - 1);
  throw Error::data(
      {fmt::format("mode is replace, but the input has no record for the table {}{}, which earlier runs of this split "
                   "filled; no table was changed",
                   quote(std::ranges::min(names)), others),
       "if the input is complete, set output.absent_tables to empty; to replace only the tables that it has, to keep"});
}

}  // namespace distributary
