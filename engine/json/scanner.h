// Validates JSON and turns it into a Row, in one pass and without decoding values.
//
// Records of a stream repeat their keys, so the scanner compares the input with the key it saw in that position last
// time instead of reading it. It accepts what Python taps write and simdjson's parsers refuse: numbers of any length,
// lone surrogates, and NaN or Infinity, which become null. A repeated name keeps its first place and last value.
//
// Input:   padded, valid UTF-8 that ends in '\n'. No value runs past a '\n', so the scanner needs no length.
// Failure: a scan returns null, and fault() says why.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/unicode.h"
#include "engine/json/field.h"
#include "engine/json/row.h"
#include "engine/json/vector16.h"

namespace distributary {

inline bool is_blank(char byte) { return byte == ' ' || byte == '\r' || byte == '\t'; }

inline const char* skip_blanks(const char* at) {
  while (is_blank(*at)) ++at;
  return at;
}

class Scanner {
 public:
  struct Fault {
    const char* at = nullptr;
    std::string_view expected;  // Empty when the value is nested too deeply.
  };

  explicit Scanner(FieldTable& fields) : fields_(fields) {}

  // Adds the cells of the value at `at` to `row`, and returns the value's end.
  [[gnu::always_inline]] const char* value(const char* at, Field* field, Row& row) {
    if (*at == '"') {
      bool escaped = false;
      const char* end = string(at, escaped);
      if (end != nullptr) [[likely]]
        row.add() = Cell::scalar(field, Kind::string, {at, end}, escaped);
      return end;
    }
    if (is_ascii_digit(*at) || *at == '-') return number(at, field, row);
    return *at == '{' ? object(at, field, row) : rarer_value(at, field, row);
  }

  // Makes `row` the whole of `text`, which may be any bytes. The cells point into `copy`. Returns whether it is JSON.
  bool document(std::string_view text, Buffer& copy, Field* root, Row& row);

  // Walks the object at `at`. `scan_member(at, field)` scans each value, and returns its end or null.
  template <class ScanMember>
  [[gnu::always_inline]] const char* members(const char* at, Field* parent, const ScanMember& scan_member) {
    for (Field** expected = &parent->first;; expected = &(*expected)->next) {
      if ((*expected)->leads(at + 1)) [[likely]] {
        at += 1 + (*expected)->lead_size;
      } else {
        if (const char* next = skip_blanks(at + 1); *next == '}' && *at == '{') return next + 1;
        at = unexpected_key(at + 1, parent, *expected);
        if (at == nullptr) return nullptr;
      }
      at = scan_member(at, *expected);
      if (at == nullptr) [[unlikely]]
        return nullptr;
      if (*at == ',') continue;
      if (*at == '}') return at + 1;
      at = skip_blanks(at);
      if (*at == '}') return at + 1;
      if (*at != ',') return fail(at, "',' or '}'");
    }
  }

  [[nodiscard]] const Fault& fault() const { return fault_; }
  // How many NaN and Infinity have become null so far.
  [[nodiscard]] uint64_t non_finite() const { return non_finite_; }

 private:
  // Returns the end of the string that starts at `at`.
  [[gnu::always_inline]] const char* string(const char* at, bool& escaped) {
    for (++at;; at += 32) {
      const uint32_t stops =
          bits_of32(at, [](Vector16 bytes) { return (bytes == '"') | (bytes == '\\') | (bytes < ' '); });
      if (stops == 0) continue;
      at += std::countr_zero(stops);
      if (*at == '"') [[likely]]
        return at + 1;
      escaped = true;
      return escaped_string(at);
    }
  }

  [[gnu::always_inline]] static const char* skip_digits(const char* at) {
    for (;; at += 16) {
      const uint32_t others = bits_of(static_cast<Vector16>(load16(at) - '0') > 9);
      if (others != 0) [[likely]]
        return at + std::countr_zero(others);
    }
  }

  [[gnu::always_inline]] const char* number(const char* start, Field* field, Row& row) {
    const char* digits = start + (*start == '-' ? 1 : 0);
    const char* end = skip_digits(digits);
    if (end == digits) [[unlikely]]
      return rarer_value(start, field, row);
    if (((*digits == '0' ? 1 : 0) & (end != digits + 1 ? 1 : 0)) != 0) [[unlikely]] {
      return fail(digits, "a number without a leading zero");
    }
    Kind kind = Kind::integer;
    if (*end == '.') {
      kind = Kind::number;
      digits = end + 1;
      end = skip_digits(digits);
    }
    if ((*end | 0x20) == 'e' && end != digits) [[unlikely]] {
      kind = Kind::number;
      digits = end + (end[1] == '+' || end[1] == '-' ? 2 : 1);
      end = skip_digits(digits);
    }
    if (end == digits) [[unlikely]]
      return fail(end, "a digit");
    row.add() = Cell::scalar(field, kind, {start, end});
    return end;
  }

  template <class ScanContents>
  const char* container(const char* start, Kind kind, Field* field, Row& row, const ScanContents& scan_contents);
  const char* object(const char* start, Field* field, Row& row);
  const char* array(const char* start, Field* field, Row& row);
  const char* rarer_value(const char* at, Field* field, Row& row);
  const char* escaped_string(const char* at);
  const char* escape(const char* at);
  const char* unexpected_key(const char* lead, Field* parent, Field*& expected);
  [[gnu::cold]] const char* fail(const char* at, std::string_view expected);

  FieldTable& fields_;
  uint64_t objects_ = 0;
  uint64_t repairs_ = 0;  // Changes that make the text of the containers around them stale.
  uint64_t non_finite_ = 0;
  Fault fault_;
  std::string decoded_key_;
  std::array<Field*, 1024> recent_{};  // Members that came unexpectedly, by a hash of their key.
};

}  // namespace distributary
