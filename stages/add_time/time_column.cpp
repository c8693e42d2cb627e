#include "stages/add_time/time_column.h"

#include <fmt/core.h>

#include <charconv>

#include "engine/json/strings.h"
#include "engine/schema/schema_editor.h"
#include "stages/add_time/time_reader.h"

namespace distributary {
namespace {

constexpr Notice renamed{"time_column_clashes",
                         "a record already had add_time's column, so the old one was renamed with a trailing _",
                         "choose another to_column name to leave the old column as it is"};

}  // namespace

TimeColumn::TimeColumn(Options& block)
    : name(block.text("name").value_or("")),
      is_long(block.index_in("type", {"timestamp", "long"}) == 1U),
      unit(read_unit(block)) {}

std::optional<std::string_view> TimeColumn::format(Instant instant, Arena& text) const {
  char* out = text.reserve(Instant::max_rfc3339_size + 2);
  if (is_long) {
    const std::optional<int64_t> count = instant.to_epoch(unit);
    if (!count) return std::nullopt;
    return text.keep(std::to_chars(out, out + Instant::max_rfc3339_size, *count).ptr);
  }
  *out = '"';
  out = instant.write_rfc3339(out + 1);
  if (out == nullptr) return std::nullopt;
  *out = '"';
  return text.keep(out + 1);
}

std::string TimeColumn::describe() const {
  return fmt::format("{} ({})", quote(name), is_long ? "long, in " + name_of(unit) : "timestamp");
}

ColumnAppender::ColumnAppender(const TimeColumn& column, const Binding& binding)
    : fields_(binding.fields),
      field_(fields_.member(fields_.add_root(), column.name)),
      kind_(column.is_long ? Kind::integer : Kind::string),
      namesake_({column.name}) {
  SchemaEditor editor(*binding.stream.schema);
  for (const Json::Member& property : editor.properties().members()) declared_.insert(property.name);
  for (const std::string& key : binding.stream.schema->keys()) declared_.insert(key);
  if (declared_.contains(column.name)) {
    std::string free = column.name;
    while (declared_.contains(free)) free += '_';
    editor.rename(column.name, free);
    declared_rename_ = Rename{free, FieldFinder({free})};
    declared_.insert(free);
  }
  Json& property =
      editor.properties().set(column.name, Json::object({{"type", Json::array({name_of(kind_), "null"})}}));
  if (!column.is_long) property.set("format", "date-time");
  schema_ = editor.finish();
}

void ColumnAppender::make_room(Record& record) {
  // The schema has promised the new name to the old column, so an undeclared member that has it moves on as well.
  if (Cell* in_the_way = declared_rename_ ? declared_rename_->finder.find(record.row) : nullptr)
    move_aside(record.row, *in_the_way);
  Cell* old = namesake_.find(record.row);
  if (old == nullptr) return;
  record.count(renamed);
  if (declared_rename_) {
    record.row.rename(*old, declared_rename_->name, fields_);
  } else {
    move_aside(record.row, *old);
  }
}

void ColumnAppender::move_aside(Row& row, Cell& member) {
  std::string free = std::string(member.field->name) + '_';
  while (declared_.contains(free) || row.find(free) != nullptr) free += '_';
  row.rename(member, free, fields_);
}

}  // namespace distributary
