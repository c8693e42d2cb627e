#include "stages/map/python/text.h"

#include <unicode/uchar.h>

#include <algorithm>

#include "stages/map/python/heap.h"

namespace distributary::python {

std::string_view first_letter(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && is_continuation(text[size])) ++size;
  return text.substr(0, size);
}

std::string_view last_letter(std::string_view text) {
  size_t start = text.size() - 1;
  while (start > 0 && is_continuation(text[start])) --start;
  return text.substr(start);
}

int64_t length_of(std::string_view text) { return static_cast<int64_t>(code_points_in(text)); }

size_t offset_of(std::string_view text, int64_t index) {
  size_t offset = 0;
  while (offset < text.size() && (is_continuation(text[offset]) || index-- > 0)) ++offset;
  return offset;
}

bool is_space(char32_t letter) {
  if (letter < 0x80) return (letter >= 0x09 && letter <= 0x0D) || (letter >= 0x1C && letter <= 0x20);
  return u_isUWhiteSpace(static_cast<UChar32>(letter)) != 0;
}

bool is_printable(char32_t letter) {
  return letter == U' ' || (U_GET_GC_MASK(static_cast<UChar32>(letter)) & (U_GC_C_MASK | U_GC_Z_MASK)) == 0;
}

std::string_view strip_spaces(std::string_view text, bool left, bool right) {
  const auto is_blank = [](std::string_view letter) { return is_space(take_letter(letter)); };
  while (left && !text.empty() && is_blank(text)) text.remove_prefix(first_letter(text).size());
  while (right && !text.empty() && is_blank(last_letter(text))) text.remove_suffix(last_letter(text).size());
  return text;
}

std::string padded(std::string_view text, std::string_view fill, int64_t before, int64_t after) {
  if (std::max(before, after) > static_cast<int64_t>(Heap::max_bytes / 8)) raise("the width is too large");
  std::string result;
  for (; before > 0; --before) result += fill;
  result += text;
  for (; after > 0; --after) result += fill;
  return result;
}

}  // namespace distributary::python
