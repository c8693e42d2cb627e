// The names that writers put beside their data: markers, scratch, checksums, manifests and unfinished files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace distributary {

inline constexpr std::string_view success_marker = "_SUCCESS";
inline constexpr std::string_view started_marker_prefix = "_started_";
inline constexpr std::string_view committed_marker_prefix = "_committed_";
inline constexpr std::string_view spark_log_folder = "_spark_metadata";

// What a side file shows about its writer.
enum class WriterState : uint8_t { unknown, finished, unfinished };

struct SideFile {
  WriterState shows;
  size_t word;  // Where the word that gives it away starts in its name.
};

// Nothing for data.
[[nodiscard]] std::optional<SideFile> as_side_file(std::string_view name, bool is_folder);
// Whether `pattern`, which matches `name`, spells the start of that word: `*.tmp` and `_comm*` do, `*.json*` does not.
[[nodiscard]] bool asks_for(std::string_view pattern, std::string_view name, const SideFile& file);

inline bool is_hidden(std::string_view name) { return name.starts_with('.'); }

}  // namespace distributary
