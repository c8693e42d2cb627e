#include "stages/add_time/time_column.h"

#include <fmt/core.h>

#include <array>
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

constexpr auto digit_pairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (size_t pair = 0; pair < pairs.size(); ++pair)
    pairs[pair] = {static_cast<char>('0' + pair / 10), static_cast<char>('0' + pair % 10)};
  return pairs;
}();

char* write_four_digits(char* out, uint64_t value) {
  const auto small = static_cast<uint32_t>(value);
  std::memcpy(out, digit_pairs[small / 100].data(), 2);
  std::memcpy(out + 2, digit_pairs[small % 100].data(), 2);
  return out + 4;
}

// Epoch counts mostly have 9 to 16 digits. In std::to_chars each pair waits for the one before.
char* write_integer(char* out, int64_t value) {
  const auto count = static_cast<uint64_t>(value);
  if (value < 100'000'000) return std::to_chars(out, out + Instant::max_rfc3339_size, value).ptr;
  const uint64_t above_four = count / 10'000;
  const uint64_t above_eight = count / 100'000'000;
  const uint64_t above_twelve = count / 1'000'000'000'000;
  const uint64_t first = above_twelve != 0 ? above_twelve : above_eight;
  if (first < 10) {
    *out++ = static_cast<char>('0' + first);
  } else {
    out = std::to_chars(out, out + Instant::max_rfc3339_size, static_cast<uint32_t>(first)).ptr;
  }
  if (above_twelve != 0) out = write_four_digits(out, above_eight - above_twelve * 10'000);
  return write_four_digits(write_four_digits(out, above_four - above_eight * 10'000), count - above_four * 10'000);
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
      shared_(binding.shared_as<Shared>()),
      field_(fields_.member(fields_.add_root(), column.name)),
      kind_(column.is_long ? Kind::integer : Kind::string),
      namesake_({column.name}) {
  shared_.own.insert(field_);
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

bool ColumnAppender::may_be_namesake(const Field& field) const {
  return field.depth == 1 && field.name == field_->name && !shared_.own.contains(&field);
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
