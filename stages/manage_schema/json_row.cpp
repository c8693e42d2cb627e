#include "stages/manage_schema/json_row.h"

#include <fmt/core.h>

#include <array>

#include "engine/json/strings.h"

namespace distributary {

void JsonRow::rewrite(Record& record, const Table& table) {
  row_.start_object(root_);
  for (const Value& value : record.values) {
    const Column& column = table[value.column];
    Cell& cell = row_.add_member() = cell_of(value, column.type, record.scratch);
    if (cell.field == nullptr || cell.field->name != column.name) cell.field = fields_.member(root_, column.name);
  }
  record.row.swap(row_);
}

// A value that is of its column's kind already keeps its spelling.
Cell JsonRow::cell_of(const Value& value, const ColumnType& type, Arena& scratch) {
  using Base = ColumnType::Base;
  if (value.source == nullptr) return Cell::scalar(nullptr, Kind::object, value.text);
  const Cell& source = *value.source;
  const auto spelled = [&](Kind kind, std::string_view json) {
    return Cell::scalar(source.field, kind, scratch.copy(json), true);
  };
  const auto time = [](Instant instant, size_t most_characters) {
    std::array<char, Instant::max_rfc3339_size> text{};
    return quote(std::string_view(text.data(), instant.write_rfc3339(text.data())).substr(0, most_characters));
  };
  switch (type.base) {
    case Base::boolean:
      return source.kind == Kind::boolean ? source : spelled(Kind::boolean, value.integer != 0 ? "true" : "false");
    case Base::integer:
      return source.kind == Kind::integer ? source : spelled(Kind::integer, std::to_string(value.integer));
    case Base::number:
      return source.kind == Kind::integer || source.kind == Kind::number
                 ? source
                 : spelled(Kind::number, fmt::format("{}", value.number));
    case Base::decimal:
      return Cell::scalar(source.field, source.kind == Kind::integer ? Kind::integer : Kind::number, value.text);
    case Base::timestamp:
    case Base::local_timestamp:
      if (source.kind == Kind::string && time_spelling(source.string(decoded_), last_date_) == TimeSpelling::rfc3339)
        return source;
      return spelled(Kind::string, time(Instant::from_epoch(value.integer, TimeUnit::micro).value_or(Instant{}),
                                        Instant::max_rfc3339_size));
    case Base::date:
      return spelled(Kind::string, time({value.integer * seconds_per_day, 0}, std::string_view("YYYY-MM-DD").size()));
    case Base::json:
    case Base::jsonb:
      return Cell::scalar(source.field, source.kind, value.text, source.escaped);
    default:
      return source.kind == Kind::string ? source : spelled(Kind::string, quote(value.text));
  }
}

}  // namespace distributary
