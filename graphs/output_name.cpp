#include "graphs/output_name.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "engine/base/unicode.h"

namespace distributary {
namespace {

struct FileFormat {
  std::string_view extension;
  std::string_view type = {};  // The output that writes it, if any.
};

constexpr auto file_formats = std::to_array<FileFormat>({{".parquet", "parquet"},
                                                         {".singer", "singer"},
                                                         {".jsonl", "jsonl"},
                                                         {".ndjson", "jsonl"},
                                                         {".json", "jsonl"},
                                                         {".csv"},
                                                         {".tsv"},
                                                         {".avro"},
                                                         {".orc"},
                                                         {".arrow"},
                                                         {".feather"},
                                                         {".xlsx"}});

}  // namespace

std::optional<Problem> check_output_name(const std::string& path, std::string_view type) {
  std::filesystem::path name = to_lower(path);
  const bool is_packed = name.extension() == ".gz" || name.extension() == ".zst";
  if (is_packed) name.replace_extension();
  const auto* format = std::ranges::find(file_formats, name.extension().string(), &FileFormat::extension);
  // A folder that is there has shown what it is.
  if (std::error_code absent; format == file_formats.end() || std::filesystem::is_directory(path, absent))
    return std::nullopt;
  if (format->type == "parquet" && type == "parquet" && is_packed)
    return Problem{"a Parquet file is compressed within, and not as a whole", "end its name in .parquet"};
  // Singer messages are JSON lines too.
  if (format->type == type || (format->type == "jsonl" && type == "singer")) return std::nullopt;
  return Problem{fmt::format("the output's type is {}, but its name has {}", type, format->extension),
                 format->type.empty() ? "give it another name: no output writes that format"
                                      : fmt::format("set output.type to {}, or give it another name", format->type)};
}

}  // namespace distributary
