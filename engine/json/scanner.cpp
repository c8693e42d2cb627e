#include "engine/json/scanner.h"

#include <algorithm>
#include <cstring>

#include "engine/base/limits.h"

namespace distributary {
namespace {

bool is_hex_digit(char byte) {
  return is_ascii_digit(byte) || (to_ascii_lower(byte) >= 'a' && to_ascii_lower(byte) <= 'f');
}

bool starts(const char* at, std::string_view word) { return std::memcmp(at, word.data(), word.size()) == 0; }

}  // namespace

// Returns the end of the string that starts at `at`.
[[gnu::always_inline]] inline const char* Scanner::string(const char* at, bool& escaped) {
  at = marks_.string_stop(at + 1);
  if (*at == '"') [[likely]]
    return at + 1;
  escaped = true;
  return escaped_string(at);
}

[[gnu::always_inline]] inline const char* Scanner::number(const char* start, Field* field, Row& row) {
  const char* digits = start + (*start == '-' ? 1 : 0);
  const char* end = marks_.non_digit(digits);
  if (end == digits) [[unlikely]]
    return rarer_value(start, field, row);
  if (((*digits == '0' ? 1 : 0) & (end != digits + 1 ? 1 : 0)) != 0) [[unlikely]] {
    return fail(digits, "a number without a leading zero");
  }
  Kind kind = Kind::integer;
  if (*end == '.') {
    kind = Kind::number;
    digits = end + 1;
    end = marks_.non_digit(digits);
  }
  if ((*end | 0x20) == 'e' && end != digits) [[unlikely]] {
    kind = Kind::number;
    digits = end + (end[1] == '+' || end[1] == '-' ? 2 : 1);
    end = marks_.non_digit(digits);
  }
  if (end == digits) [[unlikely]]
    return fail(end, "a digit");
  row.add() = Cell::scalar(field, kind, {start, end});
  return end;
}

template <class Vectors>
[[gnu::always_inline]] inline const char* Scanner::any_value(const char* at, Field* field, Row& row) {
  if (*at == '"') {
    bool escaped = false;
    const char* end = string(at, escaped);
    if (end != nullptr) [[likely]]
      row.add() = Cell::scalar(field, Kind::string, {at, end}, escaped);
    return end;
  }
  if (is_ascii_digit(*at) || *at == '-') return number(at, field, row);
  if (*at == '{') return Vectors::template run<&Scanner::container<Vectors, Kind::object>>(this, at, field, &row);
  if (*at == '[') return Vectors::template run<&Scanner::container<Vectors, Kind::array>>(this, at, field, &row);
  return rarer_value(at, field, row);
}

template <class Vectors>
[[gnu::always_inline]] inline const char* Scanner::object(const char* start, Field* field, Row& row) {
  const size_t first = row.size();
  const uint64_t serial = ++objects_;
  bool repeated = false;
  const auto scan_member = [&](const char* at, Field* member) __attribute__((always_inline)) {
    if (member->last_object == serial) [[unlikely]]
      repeated = true;
    member->last_object = serial;
    return any_value<Vectors>(at, member, row);
  };
  const char* end = members<Vectors>(start, field, &field->first, scan_member);
  if (repeated && end != nullptr) [[unlikely]] {
    row.merge_repeated_members(first);
    ++repairs_;
  }
  return end;
}

template <class Vectors>
[[gnu::always_inline]] inline const char* Scanner::array(const char* start, Field* field, Row& row) {
  const char* at = start[1] > ' ' ? start + 1 : skip_blanks(start + 1);
  if (*at == ']') return at + 1;
  for (Field* items = fields_.items(field);; at += at[1] == ' ' ? 2 : 1) {
    at = any_value<Vectors>(at, items, row);
    if (at != nullptr && *at != ',' && *at != ']') [[unlikely]]
      at = separator(at, ']');
    if (at == nullptr) return nullptr;
    if (*at == ']') return at + 1;
  }
}

template <class Vectors, Kind kind>
inline const char* Scanner::container(const char* start, Field* field, Row* row) {
  if (field->depth >= max_nesting) [[unlikely]]
    return fail(start, "");
  const size_t index = row->size();
  const uint64_t repairs_before = repairs_;
  row->add();
  const char* end = kind == Kind::object ? object<Vectors>(start, field, *row) : array<Vectors>(start, field, *row);
  if (end == nullptr) [[unlikely]]
    return nullptr;
  row->begin()[index] = {field,
                         repairs_ == repairs_before ? start : nullptr,
                         static_cast<uint32_t>(end - start),
                         static_cast<uint32_t>(row->size() - index),
                         kind,
                         false};
  return end;
}

const char* Scanner::wide_object(const char* start, Field* field, Row& row) {
  return WideVectors::run<&Scanner::container<WideVectors, Kind::object>>(this, start, field, &row);
}

const char* Scanner::portable_value(const char* at, Field* field, Row& row) {
  return any_value<PortableVectors>(at, field, row);
}

const char* Scanner::separator(const char* at, char closer) {
  at = skip_blanks(at);
  return *at == ',' || *at == closer ? at : fail(at, closer == '}' ? "',' or '}'" : "',' or ']'");
}

void Scanner::start(std::string_view text) {
  wide_ ? WideVectors::run<&ByteMarks::mark<WideVectors>>(&marks_, text) : marks_.mark<PortableVectors>(text);
}

bool Scanner::document(std::string_view text, Buffer& copy, Field* root, Row& row) {
  copy.clear();
  copy.append(text);
  std::replace(copy.data(), copy.end(), '\n', '\r');  // A blank between values, and still a fault inside a string.
  copy.append('\n');
  row.clear();
  const char* end = is_utf8(text) ? first_value(copy.view(), root, row) : fail(copy.data(), "UTF-8");
  if (end != nullptr && *skip_blanks(end) != '\n') end = fail(skip_blanks(end), "nothing more");
  return end != nullptr;
}

const char* Scanner::rarer_value(const char* at, Field* field, Row& row) {
  const auto word = [&](Kind kind, size_t size) {
    row.add() = Cell::scalar(field, kind, {at, size});
    return at + size;
  };
  if (starts(at, "null")) return word(Kind::null, 4);
  if (starts(at, "true")) return word(Kind::boolean, 4);
  if (starts(at, "false")) return word(Kind::boolean, 5);
  if (is_blank(*at)) return value(skip_blanks(at), field, row);
  for (const std::string_view spelling : {"NaN", "Infinity", "-Infinity"}) {
    if (!starts(at, spelling)) continue;
    row.add() = Cell::null(field);
    ++non_finite_;
    ++repairs_;
    return at + spelling.size();
  }
  return fail(at, "a value");
}

// The rest of a string, from its first backslash or control character. The common escapes cost no branch.
const char* Scanner::escaped_string(const char* at) {
  constexpr uint64_t odd_bits = 0xAAAA'AAAA'AAAA'AAAA;
  for (uint64_t carried = 0;; at += 32) {
    // In a run of backslashes, every other one escapes the byte after it. The subtraction finds where each run ends.
    const uint64_t backslashes = bits_of32(at, [](Vector16 bytes) { return bytes == '\\'; });
    const uint64_t may_escape = backslashes & ~carried;
    const uint64_t escaping = (((may_escape << 1 | odd_bits) - may_escape) ^ odd_bits) & may_escape;
    const auto escaped = static_cast<uint32_t>(escaping << 1 | carried);
    carried = escaping >> 31;

    const uint32_t quotes = bits_of32(at, [](Vector16 bytes) { return bytes == '"'; });
    const uint32_t letters =
        bits_of32(at, [](Vector16 bytes) { return (bytes == 'n') | (bytes == 'r') | (bytes == 't') | (bytes == '/'); });
    const uint32_t controls = bits_of32(at, [](Vector16 bytes) { return bytes < ' '; });
    const uint32_t ends = quotes & ~escaped;
    const uint32_t others = escaped & ~(static_cast<uint32_t>(backslashes) | quotes | letters);
    for (uint32_t left = (others | controls) & (ends ^ (ends - 1)); left != 0; left &= left - 1) {
      const int bit = std::countr_zero(left);
      if (escape(at + bit - (escaped >> bit & 1)) == nullptr) return nullptr;
    }
    if (ends != 0) return at + std::countr_zero(ends) + 1;
  }
}

const char* Scanner::escape(const char* at) {
  if (*at != '\\')
    return fail(at, *at == '\n' || *at == '\r' ? "a closing quote" : "a control character to be escaped");
  switch (at[1]) {
    case '"':
    case '\\':
    case '/':
    case 'b':
    case 'f':
    case 'n':
    case 'r':
    case 't':
      return at + 2;
    case 'u':
      return std::all_of(at + 2, at + 6, is_hex_digit) ? at + 6 : fail(at + 2, "four hex digits after \\u");
    default:
      return fail(at + 1, "one of \" \\ / b f n r t u after a backslash");
  }
}

const char* Scanner::unexpected_key(const char* lead, Field* parent, Field*& expected) {
  Field*& recently = recent(lead, parent);
  // Often an optional member was left out, and the one after it stands here.
  if (Field* after = expected->next; after != nullptr && after->leads(lead)) {
    expected = recently = after;
    return lead + after->lead_size;
  }
  const char* key = skip_blanks(lead);
  // A key may be the expected one, and too long for Field::lead.
  if (const std::string_view label = expected->label;
      label.size() >= expected->lead.size() && starts_padded(key, label.substr(1))) {
    return skip_blanks(key + label.size() - 1);
  }
  if (*key != '"') return fail(key, "a member name in double quotes");
  bool escaped = false;
  const char* at = string(key, escaped);
  if (at == nullptr) return nullptr;
  const std::string_view name = Cell::scalar(nullptr, Kind::string, {key, at}, escaped).string(decoded_key_);
  at = skip_blanks(at);
  if (*at != ':') return fail(at, "':'");
  at = skip_blanks(at + 1);

  expected = recently = fields_.member(parent, name);
  if (const auto size = static_cast<uint32_t>(at - lead); size <= expected->lead.size()) {
    std::memcpy(expected->lead.data(), lead, expected->lead.size());
    expected->lead_size = size;
    expected->past_lead = static_cast<uint32_t>(~uint64_t{0} << size);
  }
  return at;
}

const char* Scanner::fail(const char* at, std::string_view expected) {
  fault_ = {at, expected};
  return nullptr;
}

}  // namespace distributary
