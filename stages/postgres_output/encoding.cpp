#include "stages/postgres_output/encoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/base/names.h"
#include "engine/base/unicode.h"
#include "stages/postgres_output/names.h"

namespace distributary::postgres {
namespace {

constexpr char32_t past_ascii = 0x80;
constexpr char32_t past_one_unit = 0x10000;
constexpr size_t escape_size = 6;

size_t any_width(char32_t character, const WidthOf& width_of) {
  return character < past_ascii ? 1 : width_of(character);
}

// Zero unless `text` starts with a `\u` escape.
char32_t unit_at_start(std::string_view text) {
  uint16_t unit = 0;
  if (text.size() < escape_size || !text.starts_with("\\u")) return 0;
  return std::from_chars(text.data() + 2, text.data() + escape_size, unit, 16).ptr == text.data() + escape_size ? unit
                                                                                                                : 0;
}

}  // namespace

void Encoding::set(std::string_view name) {
  constexpr size_t code_points = 0x110000;
  kind_ = name == "UTF8" ? Family::utf8 : name == "SQL_ASCII" ? Family::bytes : Family::converted;
  if (lacks_characters()) widths_ = std::vector<std::atomic<uint8_t>>(code_points);
}

std::optional<size_t> Encoding::known_width(char32_t character) const {
  const size_t entry = widths_[character].load(std::memory_order_relaxed);
  return entry == 0 ? std::nullopt : std::optional(entry - 1);
}

void Encoding::learn(char32_t character, size_t width) {
  widths_[character].store(static_cast<uint8_t>(width + 1), std::memory_order_relaxed);
}

bool holds_all(std::string_view text, const WidthOf& width_of) {
  while (!text.empty()) {
    if (any_width(take_code_point(text), width_of) == 0) return false;
  }
  return true;
}

std::string fit_name(std::string_view name, const WidthOf& width_of) {
  const std::string suffix = hash_suffix(name);
  std::string fitted;
  size_t width = 0;
  size_t cut = 0;
  for (const char32_t character : to_code_points(name)) {
    const size_t start = fitted.size();
    if (const size_t own = any_width(character, width_of); own != 0) {
      append_code_point(fitted, character);
      width += own;
    } else {
      fitted += fmt::format("u{:04x}", static_cast<uint32_t>(character));
      width += fitted.size() - start;
    }
    if (width + suffix.size() <= longest_name) cut = fitted.size();
  }
  return width <= longest_name ? fitted : fitted.substr(0, cut) + suffix;
}

std::string escape_lacking(std::string_view sql, const WidthOf& width_of) {
  std::string escaped;
  const auto append_unit = [&](char32_t unit) { escaped += fmt::format("\\\\u{:04x}", static_cast<uint32_t>(unit)); };
  while (!sql.empty()) {
    const char32_t character = take_code_point(sql);
    if (any_width(character, width_of) != 0) {
      append_code_point(escaped, character);
    } else if (character < past_one_unit) {
      append_unit(character);
    } else {
      append_unit(0xD800 + ((character - past_one_unit) >> 10));
      append_unit(0xDC00 + (character & 0x3FF));
    }
  }
  return escaped;
}

std::string spell_out_escapes(std::string_view json, const std::function<bool(char32_t)>& wanted) {
  std::string spelled;
  for (size_t plain = json.find('\\'); plain != std::string_view::npos; plain = json.find('\\')) {
    spelled += json.substr(0, plain);
    json.remove_prefix(plain);
    char32_t character = unit_at_start(json);
    size_t size = character != 0 ? escape_size : std::min<size_t>(2, json.size());
    if (const char32_t low = unit_at_start(json.substr(size)); is_high_surrogate(character) && is_low_surrogate(low)) {
      character = past_one_unit + ((character & 0x3FF) << 10 | (low & 0x3FF));
      size += escape_size;
    }
    if (character >= past_ascii && !is_high_surrogate(character) && !is_low_surrogate(character) && wanted(character)) {
      append_code_point(spelled, character);
    } else {
      spelled += json.substr(0, size);
    }
    json.remove_prefix(size);
  }
  return spelled += json;
}

}  // namespace distributary::postgres
