// Validates JSON and turns it into a Row, without decoding values.
//
// Records of a stream repeat their keys, so the scanner compares the input with the key it saw in that position last
// time instead of reading it. It accepts what Python taps write and simdjson's parsers refuse: numbers of any length,
// lone surrogates, and NaN or Infinity, which become null. A repeated name keeps its first place and last value.
//
// Input:   padded, valid UTF-8 that ends in '\n'. No value runs past a '\n', so the scanner needs no length.
// Failure: a scan returns null, and fault() says why.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "engine/base/unicode.h"
#include "engine/json/byte_marks.h"
#include "engine/json/field.h"
#include "engine/json/row.h"
#include "engine/json/vector32.h"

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

  explicit Scanner(FieldTable& fields, bool wide = WideVectors::are_available()) : fields_(fields), wide_(wide) {
    recent_.fill(fields.add_root());
  }

  // Call it on a text before scanning any of that.
  void start(std::string_view text);

  // Adds the cells of the value at `at` to `row`, and returns the value's end.
  const char* value(const char* at, Field* field, Row& row) {
    if (*at == '{' && wide_) [[likely]]
      return wide_object(at, field, row);
    return portable_value(at, field, row);
  }

  // Both at once, for a value that starts its text.
  const char* first_value(std::string_view text, Field* field, Row& row) {
    start(text);
    return value(text.data(), field, row);
  }

  // Makes `row` the whole of `text`, which may be any bytes. The cells point into `copy`. Returns whether it is JSON.
  bool document(std::string_view text, Buffer& copy, Field* root, Row& row);

  // Walks an object from its `{`, or from the `,` before a member, and returns its end. `expected` is the parent's
  // `first`, or the `next` of the member before. `scan_member(at, field)` scans each value, and returns its end or
  // null.
  template <class Vectors = PortableVectors, class ScanMember>
  [[gnu::always_inline]] const char* members(const char* at, Field* parent, Field** expected,
                                             const ScanMember& scan_member) {
    for (;;) {
      Field* member = *expected;
      if (member->leads<Vectors>(at + 1)) [[likely]] {
        at += size_t{1} + member->lead_size;
      } else if (member = recent(at + 1, parent); member->leads<Vectors>(at + 1) && member->parent == parent) {
        at += size_t{1} + member->lead_size;
        *expected = member;
      } else {
        if (const char* next = skip_blanks(at + 1); *next == '}' && *at == '{') return next + 1;
        at = unexpected_key(at + 1, parent, *expected);
        if (at == nullptr) return nullptr;
        member = *expected;
      }
      expected = &member->next;
      at = scan_member(at, member);
      if (at == nullptr) [[unlikely]]
        return nullptr;
      if (*at == ',') [[likely]]
        continue;
      if (*at != '}') at = separator(at, '}');
      if (at == nullptr) return nullptr;
      if (*at == '}') return at + 1;
    }
  }

  // Finds the `,` or the `closer` that must follow a value which ends at `at`.
  [[gnu::noinline]] const char* separator(const char* at, char closer);

  [[nodiscard]] const Fault& fault() const { return fault_; }
  // How many NaN and Infinity have become null so far.
  [[nodiscard]] uint64_t non_finite() const { return non_finite_; }

 private:
  // The member that last came out of turn with a key like the one that probably starts here, or after one space.
  Field*& recent(const char* lead, const Field* parent) {
    const auto size = static_cast<size_t>(std::countr_zero(bits_of(load16(lead + 2) == '"') | 1U << 16));
    uint64_t start = 0;
    std::memcpy(&start, lead + 1, sizeof start);
    start <<= 64 - 8 * std::min(size + 1, sizeof start);
    return recent_[(start ^ (reinterpret_cast<uintptr_t>(parent) + size)) * 0x9E3779B97F4A7C15 >> (64 - recent_bits)];
  }

  const char* wide_object(const char* start, Field* field, Row& row);
  template <class Vectors, Kind kind>
  const char* container(const char* start, Field* field, Row* row);
  template <class Vectors>
  const char* object(const char* start, Field* field, Row& row);
  template <class Vectors>
  const char* array(const char* start, Field* field, Row& row);
  template <class Vectors>
  const char* any_value(const char* at, Field* field, Row& row);
  const char* string(const char* at, bool& escaped);
  const char* number(const char* start, Field* field, Row& row);
  [[gnu::noinline]] const char* portable_value(const char* at, Field* field, Row& row);
  [[gnu::noinline]] const char* rarer_value(const char* at, Field* field, Row& row);
  [[gnu::noinline]] const char* escaped_string(const char* at);
  const char* escape(const char* at);
  [[gnu::noinline]] const char* unexpected_key(const char* lead, Field* parent, Field*& expected);
  [[gnu::cold, gnu::noinline]] const char* fail(const char* at, std::string_view expected);

  static constexpr int recent_bits = 10;

  FieldTable& fields_;
  bool wide_;
  ByteMarks marks_;
  uint64_t objects_ = 0;
  uint64_t repairs_ = 0;  // Changes that make the text of the containers around them stale.
  uint64_t non_finite_ = 0;
  Fault fault_;
  std::string decoded_key_;
  std::array<Field*, 1 << recent_bits> recent_;
};

}  // namespace distributary
