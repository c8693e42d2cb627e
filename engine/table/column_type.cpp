#include "engine/table/column_type.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "engine/base/time_text.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

struct Spelling {
  std::string_view name;
  Base base;
  int32_t size = 0;
};

constexpr int32_t microseconds = 6;

// The first of each base and size is the one that we write.
constexpr auto spellings = std::to_array<Spelling>({
    {"boolean", Base::boolean},
    {"bool", Base::boolean},
    {"bigint", Base::integer, 64},
    {"int8", Base::integer, 64},
    {"int64", Base::integer, 64},
    {"long", Base::integer, 64},
    {"integer", Base::integer, 32},
    {"int", Base::integer, 32},
    {"int4", Base::integer, 32},
    {"smallint", Base::integer, 16},
    {"int2", Base::integer, 16},
    {"short", Base::integer, 16},
    {"double precision", Base::number, 64},
    {"double", Base::number, 64},
    {"float", Base::number, 64},
    {"float8", Base::number, 64},
    {"float64", Base::number, 64},
    {"number", Base::number, 64},
    {"real", Base::number, 32},
    {"float4", Base::number, 32},
    {"numeric", Base::decimal},
    {"decimal", Base::decimal},
    {"text", Base::text},
    {"string", Base::text},
    {"varchar", Base::text},
    {"character varying", Base::text},
    {"character", Base::text},
    {"char", Base::text},
    {"timestamptz", Base::timestamp, microseconds},
    {"timestamp with time zone", Base::timestamp, microseconds},
    {"timestamp", Base::timestamp, microseconds},
    {"datetime", Base::timestamp, microseconds},
    {"timestamp without time zone", Base::local_timestamp, microseconds},
    {"date", Base::date},
    {"json", Base::json},
    {"jsonb", Base::jsonb},
    {"uuid", Base::other},
    {"inet", Base::other},
    {"interval", Base::other},
    {"time without time zone", Base::other},
    {"time", Base::other},
});

// Takes `(1, 2)` out of `text`.
std::optional<std::vector<int64_t>> take_arguments(std::string_view& text) {
  std::vector<int64_t> arguments;
  do {
    skip_spaces(text);
    const std::optional<int64_t> number = take_number(text, 7);
    if (!number) return std::nullopt;
    arguments.push_back(*number);
    skip_spaces(text);
  } while (take(text, ','));
  return take(text, ')') ? std::optional(arguments) : std::nullopt;
}

std::optional<ColumnType> with_arguments(ColumnType type, const std::vector<int64_t>& arguments) {
  constexpr int32_t most_digits = 1000;
  if (arguments.empty()) return type;
  type.size = static_cast<int32_t>(arguments[0]);
  type.scale = arguments.size() > 1 ? static_cast<int32_t>(arguments[1]) : 0;
  const bool is_time = is_timestamp(type);
  const bool valid =
      type.base == Base::decimal
          ? arguments.size() <= 2 && type.size > 0 && type.size <= most_digits && type.scale <= type.size
          : arguments.size() == 1 && (is_time ? type.size <= microseconds : type.base == Base::text && type.size > 0);
  return valid ? std::optional(type) : std::nullopt;
}

}  // namespace

ColumnType ColumnType::of(Base base) { return {base, std::ranges::find(spellings, base, &Spelling::base)->size}; }

std::optional<ColumnType> ColumnType::named(std::string_view text) {
  std::string words;
  std::optional<std::vector<int64_t>> arguments{std::in_place};
  for (skip_spaces(text); !text.empty() && arguments; skip_spaces(text)) {
    if (arguments->empty() && take(text, '(')) {
      arguments = take_arguments(text);
      continue;
    }
    if (!words.empty()) words += ' ';
    do {
      words += to_ascii_lower(text[0]);
      text.remove_prefix(1);
    } while (!text.empty() && !is_space(text[0]) && text[0] != '(');
  }
  const auto* spelling = std::ranges::find(spellings, words, &Spelling::name);
  if (spelling == spellings.end() || !arguments) return std::nullopt;
  if (spelling->name == "time") --spelling;
  const std::string native(spelling->base == Base::other ? spelling->name : "");
  return with_arguments({spelling->base, spelling->size, 0, native}, *arguments);
}

std::string ColumnType::name() const {
  if (!native.empty()) return native;
  const auto* plain = std::ranges::find_if(
      spellings, [this](const Spelling& spelling) { return spelling.base == base && spelling.size == size; });
  if (plain != spellings.end()) return std::string(plain->name);
  switch (base) {
    case Base::decimal:
      return fmt::format("numeric({},{})", size, scale);
    case Base::text:
      return fmt::format("varchar({})", size);
    case Base::integer:
      return "tinyint";
    default:
      return fmt::format("timestamp({}) {} time zone", size, base == Base::timestamp ? "with" : "without");
  }
}

}  // namespace distributary
