// Reads a file only to learn what text it holds.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/error.h"
#include "engine/stage/input_files.h"
#include "engine/table/history/text_outline.h"

namespace distributary {

[[nodiscard]] Error replaced_while_read(const std::string& name);
// Throws if another file has taken its path, as when logs are rotated. Returns whether it is unchanged too.
[[nodiscard]] bool require_same_file(const InputFiles& files, const StampedFile& file);

// Gives `take` the text, some whole lines at a time, until it returns false. Returns the failure that ended the text.
[[nodiscard]] std::optional<Error> read_text(const InputFiles& files, const StampedFile& file, size_t chunk_bytes,
                                             const std::function<bool(std::string_view)>& take);

struct FileStart {
  std::optional<uint32_t> first_prefix;  // As in TextOutline; none if it has no record.
  std::optional<Error> failure;

  // Reads no further than the first record.
  [[nodiscard]] static FileStart of(const InputFiles& files, const StampedFile& file);
};

struct FileText {
  TextPoint end;  // Before any final blanks.
  TextOutline outline;
  std::vector<TextPoint> points;  // At those of the lengths asked for that it reaches.
  std::optional<Error> failure;   // The rest is true of the text before it.

  // `lengths` must be in order.
  [[nodiscard]] static FileText of(const InputFiles& files, const StampedFile& file,
                                   const std::vector<uint64_t>& lengths);
  [[nodiscard]] bool passes(const TextPoint& point) const;
};

// Reads no further than the point. Throws if the file cannot be read.
[[nodiscard]] bool starts_with(const InputFiles& files, const StampedFile& file, const TextPoint& point);
// Whether the other text's first or last record is anywhere in the file. Throws if it cannot tell.
[[nodiscard]] bool holds_an_end_of(const InputFiles& files, const StampedFile& file, const TextOutline& other);

}  // namespace distributary
