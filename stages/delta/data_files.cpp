#include "stages/delta/data_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <optional>

#include "engine/formats/parquet/file_writer.h"
#include "engine/json/strings.h"
#include "engine/storage/url.h"
#include "engine/time/instant.h"
#include "stages/delta/log.h"
#include "stages/delta/parquet.h"
#include "stages/delta/snapshot.h"
#include "stages/delta/statistics.h"

namespace distributary::delta {
namespace {

using Base = ColumnType::Base;
using PartitionValues = std::vector<std::optional<std::string>>;  // As rows have them.

int64_t start_of(Period period, const ColumnType& type, std::string_view bytes) {
  namespace time = std::chrono;
  const auto value = read_as<int64_t>(bytes.data());
  const time::sys_days day =
      type.base == Base::date ? time::sys_days(time::days(value))
                              : time::floor<time::days>(time::sys_time<time::microseconds>(time::microseconds(value)));
  const int64_t days_into_month = static_cast<unsigned>(time::year_month_day(day).day()) - 1;
  return day.time_since_epoch().count() - (period == Period::month ? days_into_month : 0);
}

std::map<PartitionValues, std::vector<RowRef>> partitioned(const Definition& definition, std::span<const RowRef> rows) {
  const Table& table = definition.table();
  std::vector<uint32_t> sources;
  for (const Definition::Partition& partition : definition.partitions()) {
    const uint32_t source = partition.period ? table.find(partition.of) : partition.column;
    const bool is_usable = !partition.period || (source != Table::absent && holds_times(table[source].type));
    sources.push_back(is_usable ? source : Table::absent);
  }
  std::map<PartitionValues, std::vector<RowRef>> groups;
  PartitionValues values(sources.size());
  for (const RowRef& row : rows) {
    for (size_t at = 0; at < sources.size(); ++at) {
      const std::optional<Period>& period = definition.partitions()[at].period;
      const std::optional<std::string_view> bytes = row.find(sources[at]);
      values[at] = bytes;
      if (bytes && period) values[at] = bytes_of(start_of(*period, table[sources[at]].type, *bytes));
    }
    groups[values].push_back(row);
  }
  return groups;
}

Json write_file(ObjectStore& store, const std::string& root, const Definition& definition, Compression compression,
                const PartitionValues& values, std::span<const RowRef> rows) {
  const Table& table = definition.table();
  std::vector<uint32_t> columns;
  for (uint32_t column = 0; column < table.size(); ++column) {
    if (!definition.is_partition(column) && table[column].type.base != Base::other) columns.push_back(column);
  }
  Buffer file;
  ParquetFileWriter writer(table, columns, compression, [&](std::string_view bytes) { file.append(bytes); });
  writer.add(rows);
  writer.finish();
  std::vector<BoundedColumn> bounded;
  for (size_t at = 0; at < columns.size(); ++at) {
    if (definition.has_statistics(columns[at])) bounded.emplace_back(&table[columns[at]], writer.bounds_of(at));
  }

  Json partition_values = Json::object();
  std::string folder;
  for (size_t at = 0; at < values.size(); ++at) {
    const Definition::Partition& partition = definition.partitions()[at];
    const std::optional<std::string>& bytes = values[at];
    const std::optional<std::string> text = bytes ? text_of(table[partition.column].type, *bytes) : std::nullopt;
    partition_values.set(table[partition.column].name, text ? Json(*text) : Json());
    // Folders are only a convention, and no value of a record should make one.
    if (partition.period && text)
      folder = fmt::format("{}={}/", period_names[static_cast<size_t>(*partition.period)], *text);
  }
  const std::string path = fmt::format("{}part-{}.parquet", folder, random_uuid());
  store.stage(root + '/' + path, file.view());
  return Json::object({{"path", encode_path(path)},
                       {"partitionValues", std::move(partition_values)},
                       {"size", Json::integer(file.size())},
                       {"modificationTime", now_in_milliseconds()},
                       {"dataChange", Json::boolean(true)},
                       {"stats", statistics_of(rows.size(), bounded)}});
}

std::string location_in(const std::string& root, const std::string& uri) {
  const bool is_absolute = uri.starts_with('/') || is_url(uri);
  return is_absolute ? location_of(uri) : root + '/' + percent_decode(uri);
}

}  // namespace

std::vector<Json> write_data_files(ObjectStore& store, const std::string& root, const Definition& definition,
                                   Compression compression, std::span<const RowRef> rows) {
  if (rows.empty()) return {};
  if (definition.partitions().empty()) return {write_file(store, root, definition, compression, {}, rows)};
  std::vector<Json> adds;
  for (const auto& [values, group] : partitioned(definition, rows))
    adds.push_back(write_file(store, root, definition, compression, values, group));
  return adds;
}

Digits digits_in(const Snapshot& snapshot, const std::string& name) {
  const Definition definition(snapshot.metadata(), snapshot.root());
  const Table& table = definition.table();
  const uint32_t column = table.find(name);
  if (column == Table::absent) return {};
  const ColumnType& type = table[column].type;
  Digits digits;
  for (const auto& [path, text] : snapshot.files()) {
    const Json add = Json::parse(text).value_or(Json());
    DataFile(snapshot.root(), add).read(table, {&column, 1}, [&](Buffer& row) {
      for_each_value(row.view(), [&](uint32_t /*column*/, std::string_view bytes) {
        digits = digits | Digits::to_note(type, text_of(type, bytes).value_or("0"));
        return true;
      });
      return !digits.past_double;
    });
    if (digits.past_double) break;
  }
  return digits;
}

DataFile::DataFile(const std::string& root, const Json& add)
    : add_(add), location_(location_in(root, add["path"].text())) {
  std::optional<std::string> bytes = store_for(location_)->get(location_);
  if (!bytes)
    throw Error::data({"the Delta log lists this data file, but it is not there",
                       "restore the file, or repair the table", location_});
  bytes_ = std::move(*bytes);
}

void DataFile::read(const Table& table, std::span<const uint32_t> columns,
                    const std::function<bool(Buffer&)>& visit) const {
  Buffer partition_values;
  std::vector<uint32_t> stored;
  std::vector<const Column*> wanted;
  for (const uint32_t column : columns) {
    const Json* value = add_["partitionValues"].find(table[column].name);
    if (value == nullptr) {
      stored.push_back(column);
      wanted.push_back(&table[column]);
    } else if (value->is(Kind::string) && !value->text().empty()) {
      const std::optional<std::string> bytes = bytes_from(table[column].type, value->text());
      if (!bytes)
        throw Error::data(
            {fmt::format("the partition value {} cannot be read", quote(value->text())), "use mode append", location_});
      put_value(partition_values, column, *bytes);
    }
  }
  const Parquet& module = parquet();
  try {
    const std::unique_ptr<ParquetReader> reader = module.reader(bytes_, wanted);
    Buffer row;
    int64_t scratch = 0;
    for (RowGroup group = reader->next(); group.rows != 0; group = reader->next()) {
      for (size_t at = 0; at < group.rows; ++at) {
        row.clear();
        row.append(partition_values.view());
        for (size_t column = 0; column < stored.size(); ++column) {
          if (has_value(group.columns[column], at))
            put_value(row, stored[column], value_at(group.columns[column], wanted[column]->type, at, scratch));
        }
        if (!visit(row)) return;
      }
    }
  } catch (const std::runtime_error& cause) {
    throw unreadable_parquet(location_, cause);
  }
}

}  // namespace distributary::delta
