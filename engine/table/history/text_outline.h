// A few hashes of a text, by which a file can be related to it once the text itself is gone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/stage/source.h"
#include "engine/stage/text_point.h"

namespace distributary {

struct TextOutline {
  // Small files may well agree in fewer records than this.
  static constexpr size_t few_records = 10;
  static constexpr uint64_t first_doubling = 256;

  // Short hashes of the text up to the end of each of its first few records, and up to 256, 512... bytes.
  std::vector<uint32_t> record_prefixes;
  std::vector<uint32_t> doubling_prefixes;
  uint64_t first_record = 0;  // Of the record alone.
  uint64_t last_record = 0;

  [[nodiscard]] bool has_record() const { return !record_prefixes.empty(); }
  // `text` follows `before`, and ends with a message or a line.
  void extend(const TextPoint& before, std::string_view text, InputFormat format);
  // Whether all that this knows of its text is true of the start of the other.
  [[nodiscard]] bool may_start(const TextOutline& longer) const;

  void fields(auto& visit) { visit(record_prefixes, doubling_prefixes, first_record, last_record); }
};

[[nodiscard]] inline uint32_t short_hash(const TextPoint& point) { return static_cast<uint32_t>(point.hash); }
// Takes `text` up to the end of its next record, and gives that. It goes by the look of the text, and parses nothing.
[[nodiscard]] std::optional<std::string_view> take_record(std::string_view& text, InputFormat format);
[[nodiscard]] std::string_view without_final_blanks(std::string_view text);

}  // namespace distributary
