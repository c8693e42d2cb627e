#include "stages/parquet_output/table_file.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/table/version_keeper.h"

namespace distributary::parquet_output {
namespace {

const Table& last_table_of(const Batch& batch, const TableBatch& part) {
  const auto last_in = [](const Changes& changes) {
    const auto row = std::find_if(changes.list.rbegin(), changes.list.rend(),
                                  [](const Change& change) { return change.layout != nullptr; });
    return row != changes.list.rend() ? row->layout->table.get() : nullptr;
  };
  const Table* last = last_in(*part.changes);
  for (auto entry = part.spilled.rbegin(); last == nullptr && entry != part.spilled.rend(); ++entry)
    last = last_in(batch.spool.get(*entry));
  return last != nullptr ? *last : *part.definition;
}

}  // namespace

TableFile::TableFile(const Batch& batch, const TableBatch& part)
    : batch_(batch), part_(part), table_(last_table_of(batch, part), *part.definition), standing_(table_.table()) {}

void TableFile::for_each_part(const std::function<void(const std::shared_ptr<const Changes>&)>& visit) const {
  for (const Spool::Entry& entry : part_.spilled) visit(std::make_shared<Changes>(batch_.spool.get(entry)));
  visit(part_.changes);
}

TableReport TableFile::settle(bool activates_at_end) {
  TableReport report;
  VersionKeeper versions(standing_, *part_.table, batch_.syncs);
  for_each_part([&](const std::shared_ptr<const Changes>& changes) {
    RowSet rows;
    for (const Change& change : changes->list) {
      if (change.layout != nullptr)
        rows.add(change.layout->table, change.row(), change.action == Change::Action::erase);
    }
    rows.conform(table_);
    auto row = rows.rows.begin();
    for (const Change& change : changes->list) {
      if (versions.is_concerned(change)) versions.act_on(change);
      if (change.layout == nullptr) continue;
      const bool is_outdated = versions.is_outdated(change);
      is_outdated ? standing_.add_outdated() : standing_.add(*row, change.version);
      report.outdated += is_outdated ? 1 : 0;
      ++row;
    }
  });
  versions.finish(activates_at_end);
  standing_.settle_keys();
  if (standing_.has_adopted()) table_.find_or_add({version_column, ColumnType::of(ColumnType::Base::integer)});
  report.superseded = standing_.superseded() + report.outdated;
  report.withheld = versions.withheld;
  report.unfinished = versions.unfinished;
  return report;
}

void TableFile::write(Compression compression, size_t memory, ParquetFileWriter::Write write) {
  const TablePtr table = table_.shared();
  std::vector<uint32_t> columns(table->size());
  std::iota(columns.begin(), columns.end(), 0U);
  ParquetFileWriter file(*table, std::move(columns), compression, std::move(write));
  RowSet rows;
  std::vector<std::pair<size_t, int64_t>> adopted;  // Places among `rows`, each with its version.
  const auto write_rows = [&] {
    rows.conform(table_);
    for (const auto& [at, version] : std::exchange(adopted, {}))
      rows.add_value(rows.rows[at], *table, table->find(version_column), bytes_of(version));
    file.add(std::exchange(rows, {}).rows);
  };
  size_t number = 0;
  for_each_part([&](const std::shared_ptr<const Changes>& changes) {
    rows.hold(changes);
    for (const Change& change : changes->list) {
      if (change.layout == nullptr) continue;
      const size_t own = number++;
      if (!standing_.stands(own)) continue;
      if (standing_.version_of(own) != change.version)
        adopted.emplace_back(rows.rows.size(), standing_.version_of(own));
      rows.add(change.layout->table, change.row());
      if (rows.bytes() < memory) continue;
      write_rows();
      rows.hold(changes);
    }
  });
  write_rows();
  file.finish();
}

}  // namespace distributary::parquet_output
