#include "stages/delta/definition.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "engine/schema/schema.h"
#include "engine/table/column_notes.h"
#include "stages/delta/snapshot.h"

namespace distributary::delta {
namespace {

using Base = ColumnType::Base;

struct TypeName {
  std::string_view name;
  Base base;
  int32_t size = 0;
};

constexpr auto type_names = std::to_array<TypeName>({
    {"boolean", Base::boolean},
    {"long", Base::integer, 64},
    {"integer", Base::integer, 32},
    {"short", Base::integer, 16},
    {"byte", Base::integer, 8},
    {"double", Base::number, 64},
    {"float", Base::number, 32},
    {"string", Base::text},
    {"string", Base::json},
    {"timestamp", Base::timestamp, 6},
    {"timestamp_ntz", Base::local_timestamp, 6},
    {"date", Base::date},
});

constexpr const char* json_marker = "distributary.json";
constexpr const char* widening_marker = "distributary.mayWiden";  // Of tables that have no column notes.
constexpr const char* period_marker = "distributary.period";
constexpr const char* period_source_marker = "distributary.periodOf";
constexpr const char* key_property = "distributary.key";
constexpr const char* notes_property = "distributary.notes";
constexpr const char* indexed_property = "delta.dataSkippingNumIndexedCols";

ColumnType type_of(const Json& field) {
  const std::string& name = field["type"].text();
  if (name == "string" && field["metadata"].find(json_marker) != nullptr) return ColumnType::of(Base::json);
  // Spark keeps the length of a varchar beside it.
  const Json& spelled = field["metadata"]["__CHAR_VARCHAR_TYPE_STRING"];
  const std::optional<ColumnType> named = ColumnType::named(name == "string" ? spelled.text() : name);
  if (named && (named->base == Base::decimal || named->base == Base::text) && named->size != 0) return *named;
  const auto* known = std::ranges::find(type_names, name, &TypeName::name);
  if (known != type_names.end()) return {known->base, known->size};
  return {Base::other, 0, 0, field["type"].is(Kind::string) ? name : field["type"]["type"].text()};
}

std::string name_of(const ColumnType& type) {
  if (type.base == Base::decimal) return fmt::format("decimal({},{})", type.size, type.scale);
  return std::string(std::ranges::find_if(type_names, [&](const TypeName& known) {
                       return known.base == type.base && known.size == type.size;
                     })->name);
}

Json new_metadata() {
  return Json::object({{"id", random_uuid()},
                       {"format", Json::object({{"provider", "parquet"}, {"options", Json::object()}})},
                       {"schemaString", R"({"type":"struct","fields":[]})"},
                       {"partitionColumns", Json::array()},
                       {"configuration", Json::object()},
                       {"createdTime", now_in_milliseconds()}});
}

}  // namespace

std::string period_column(Period period) { return '_' + period_names[static_cast<size_t>(period)]; }

std::string random_uuid() {
  thread_local std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", random(), random() & 0xFFFF, random() & 0xFFF,
                     0x8000 | (random() & 0x3FFF), random() & 0xFFFF, random());
}

Definition::Definition(Json metadata, const std::string& location) {
  table_.is_stored = metadata.is(Kind::object);
  metadata_ = table_.is_stored ? std::move(metadata) : new_metadata();
  if (!metadata_["configuration"].is(Kind::object)) metadata_.set("configuration", Json::object());
  fields_ = Json::parse(metadata_["schemaString"].text()).value_or(Json())["fields"];
  const std::vector<std::string> partition_names = names_in(metadata_["partitionColumns"]);
  for (const Json& field : fields_.items()) {
    const Json& markers = field["metadata"];
    const auto period = std::ranges::find(period_names, markers[period_marker].text());
    const ColumnType type = type_of(field);
    const bool may_widen = markers.find(widening_marker) != nullptr && type == ColumnType::of(Base::integer);
    Column stored{field["name"].text(),        type, may_widen, field["nullable"].text() == "false", false,
                  period != period_names.end()};
    read_notes(markers, stored);
    const uint32_t column = table_.add(std::move(stored));
    if (std::ranges::count(partition_names, field["name"].text()) == 0) continue;
    partitions_.push_back({column});
    if (period == period_names.end()) continue;
    table_.timestamp_column = markers[period_source_marker].text();
    partitions_.back() = {column, static_cast<Period>(period - period_names.begin()), table_.timestamp_column};
  }
  if (!fields_.is(Kind::array) || partitions_.size() != partition_names.size())
    throw Error::data({"the Delta table's schema cannot be read", "restore the log from a complete copy", location});
  if (const std::optional<Json> key = Json::parse(property(key_property).text()); key && !key->items().empty()) {
    const std::vector<std::string> names = names_in(*key);
    if (std::ranges::none_of(names, [this](const std::string& name) { return table_.find(name) == Table::absent; }))
      table_.unique_keys = {names};
  }
}

bool Definition::is_partition(uint32_t column) const {
  return std::ranges::count(partitions_, column, &Partition::column) != 0;
}

int64_t Definition::indexed_columns() const {
  const int64_t count = property(indexed_property).to_integer().value_or(32);
  return count < 0 || property("delta.dataSkippingStatsColumns").is(Kind::string) ? INT64_MAX : count;
}

bool Definition::has_statistics(uint32_t column) const {
  // Readers do not count partition columns. The key and the version are for our own use.
  return column < indexed_columns() || column - partitions_.size() < static_cast<size_t>(indexed_columns()) ||
         table_.is_key(column) || table_[column].name == version_column;
}

std::optional<Lineage> Definition::lineage() const {
  const std::optional<Json> json = Json::parse(property("distributary.lineage").text());
  return json && json->is(Kind::object) ? std::optional(Lineage::from(*json)) : std::nullopt;
}

TableNotes Definition::notes() const {
  return TableNotes::from(Json::parse(property(notes_property).text()).value_or(Json()));
}

void Definition::set_notes(const TableNotes& notes) {
  if (notes != this->notes()) set_property(notes_property, notes.json().dump());
}

Json Definition::metadata() const {
  Json metadata = metadata_;
  metadata.set("schemaString", R"({"type":"struct","fields":)" + fields_.dump() + '}');
  return metadata;
}

uint32_t Definition::find_or_add(const Column& column) {
  if (const uint32_t known = table_.find(column.name); known != Table::absent) return known;
  Json markers = Json::object();
  if (column.type.base == Base::json) markers.set(json_marker, Json::boolean(true));
  if (!column.owner.empty()) markers.set("comment", column.owner);
  write_notes(column, markers);
  // Member by member, as a list would copy them.
  Json& field = fields_.items().emplace_back(Json::object());
  field.members().reserve(4);
  field.set("name", column.name);
  field.set("type", name_of(column.type));
  field.set("nullable", Json::boolean(true));
  field.set("metadata", std::move(markers));
  is_changed_ = true;
  Column added = column;
  added.required = added.generated = false;
  return table_.add(std::move(added));
}

void Definition::replace(uint32_t index, Column column) {
  const Column& old = table_[index];
  Json& field = fields_.items()[index];
  if (column.type != old.type) field.set("type", name_of(column.type));
  Json markers = field["metadata"].is(Kind::object) ? field["metadata"] : Json::object();
  const bool has_users_comment = markers["comment"].is(Kind::string) && markers["comment"].text() != old.owner;
  if (column.owner != old.owner && !has_users_comment) markers.set("comment", column.owner);
  markers.erase(widening_marker);
  write_notes(column, markers);
  field.set("metadata", std::move(markers));
  table_.replace(index, std::move(column));
  is_changed_ = true;
}

void Definition::partition_by(Period period, const std::string& of) {
  const uint32_t column = find_or_add({period_column(period), ColumnType::of(Base::date)});
  fields_.items()[column].set("metadata", Json::object({{period_marker, period_names[static_cast<size_t>(period)]},
                                                        {period_source_marker, of}}));
  metadata_.set("partitionColumns", Json::array({period_column(period)}));
  partitions_ = {{column, period, of}};
}

void Definition::follow(const Table& wanted) {
  table_.key = wanted.key;
  if (wanted.key && !wanted.key->empty() && table_.unique_keys.empty())
    set_property(key_property, Json::array({wanted.key->begin(), wanted.key->end()}).dump());
  const uint32_t times = table_.find(wanted.timestamp_column);
  if (times != Table::absent && times >= indexed_columns() && !property(indexed_property).is(Kind::string))
    set_property(indexed_property, std::to_string(times + 1));
}

void Definition::set_property(std::string_view name, const std::string& value) {
  if (property(name) == value) return;
  metadata_.find("configuration")->set(name, value);
  is_changed_ = true;
}

}  // namespace distributary::delta
