#include "stages/add_time/time_column.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cstring>

#include "engine/json/strings.h"
#include "engine/schema/schema_editor.h"
#include "stages/add_time/time_reader.h"

namespace distributary {
namespace {

constexpr Notice renamed{"time_column_clashes",
                         "a record already had add_time's column, so the old one was renamed with a trailing _",
                         "choose another to_column name to leave the old column as it is"};

// The eight digits of a number below 100,000,000, one in each byte, the first lowest.
uint64_t eight_digits(uint64_t value) {
  const uint64_t fours = value / 10'000 | value % 10'000 << 32;
  const uint64_t hundreds = fours * 10'486 >> 20 & 0x0000007F'0000007F;
  const uint64_t pairs = hundreds | (fours - hundreds * 100) << 16;
  const uint64_t tens = pairs * 103 >> 10 & 0x000F'000F'000F'000F;
  return tens | (pairs - tens * 10) << 8;
}

// Epoch counts mostly have 9 to 16 digits, and std::to_chars, going two at a time, was a fifteenth of a small record's
// cost.
char* write_integer(char* out, int64_t value) {
  constexpr int64_t half = 100'000'000;
  if (value < half || value >= half * half) return std::to_chars(out, out + Instant::max_rfc3339_size, value).ptr;
  const uint64_t high = eight_digits(static_cast<uint64_t>(value) / half);
  const int leading_zeros = std::countr_zero(high) / 8;
  constexpr uint64_t zeros = 0x30303030'30303030;
  const uint64_t first = (high | zeros) >> 8 * leading_zeros;
  const uint64_t second = eight_digits(static_cast<uint64_t>(value) % half) | zeros;
  std::memcpy(out, &first, 8);
  std::memcpy(out + 8 - leading_zeros, &second, 8);
  return out + 16 - leading_zeros;
}

}  // namespace

TimeColumn::TimeColumn(Options& block)
    : name(block.text("name").value_or("")),
      is_long(block.index_in("type", {"timestamp", "long"}) == 1U),
      unit(read_unit(block)) {}

std::string_view TimeColumn::format(Instant instant, Arena& text) const {
  char* out = text.reserve(Instant::max_rfc3339_size + 2);
  if (is_long) {
    const std::optional<int64_t> count = instant.to_epoch(unit);
    if (!count) return {};
    return text.keep(write_integer(out, *count));
  }
  *out = '"';
  out = instant.write_rfc3339(out + 1);
  if (out == nullptr) return {};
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
  editor.loosen();
  for (const Json::Member& property : editor.properties().members()) declared_.insert(property.name);
  for (const std::string& key : binding.stream.schema->keys()) declared_.insert(key);
  for (const std::string& name : names_in(editor.body()["required"])) declared_.insert(name);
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
  Cell* in_the_way = declared_rename_ ? declared_rename_->finder.find(record.row) : nullptr;
  if (in_the_way != nullptr) move_aside(record.row, *in_the_way);
  Cell* old = namesake_.find(record.row);
  if (old != nullptr || in_the_way != nullptr) record.count(renamed);
  if (old == nullptr) return;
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
