#include "stages/manage_schema/unmapped_values.h"

#include <fmt/core.h>

#include "engine/json/ascii_json.h"
#include "engine/json/strings.h"
#include "engine/json/writer.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

std::string_view word_for(Kind kind) { return kind == Kind::string ? "text" : name_of(kind); }

}  // namespace

void UnmappedValues::add_excess(const Table& table, const std::vector<Value>& excess, Arena& scratch) {
  std::vector<const Cell*> kept_already(entries_.size());
  std::ranges::transform(entries_, kept_already.begin(), &Entry::value);
  std::ranges::sort(kept_already);
  for (const Value& value : excess) {
    if (!std::ranges::binary_search(kept_already, value.source))
      add(scratch.copy(table[value.column].name), *value.source);
  }
}

std::optional<Problem> UnmappedValues::store(Record& record, TableEditor& editor, Converter& converter) {
  json_.clear();
  for (const auto& [column, value] : entries_) {
    json_.append(json_.size() == 0 ? '{' : ',');
    json_.append(quote(column));
    json_.append(':');
    write_json(*value, json_);
  }
  json_.append('}');
  const std::string_view json = record.scratch.copy(
      converter.holds_text(json_.view()) ? json_.view() : std::string_view(as_ascii_json(json_.view())));

  const uint32_t column = editor.find_or_add_own(unmapped_column, Base::json, record);
  const Table& table = editor.table();
  const ColumnType& type = table[column].type;
  const auto holds = [&](const Entry& entry) {
    Value unused{};
    return converter.convert(*entry.value, table[column], unused, record.scratch) == Fit::exact;
  };
  if (type.base == Base::jsonb ? !std::ranges::all_of(entries_, holds)
                               : type.base != Base::json && type != ColumnType::of(Base::text)) {
    return Problem{fmt::format("the table's {} is of type {}, which cannot hold this record's {}", unmapped_column,
                               type.name(), quote(entries_[0].column)),
                   "alter that column to the type json"};
  }
  record.values.insert(std::ranges::lower_bound(record.values, column, {}, &Value::column),
                       Value{column, false, {}, json, nullptr});
  for (const auto& [name, value] : entries_) {
    const uint32_t own = table.find(name);
    record.chunk->results.misfits.count(
        {editor.table_name(), name, own != Table::absent ? table[own].type.name() : "", word_for(value->kind)},
        record.line);
  }
  return std::nullopt;
}

}  // namespace distributary
