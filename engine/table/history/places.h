// What the paths of two files say about how they are related.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace distributary {

// A pipe with a load id is kept as a file whose path is this and the id.
inline constexpr std::string_view load_id_scheme = "load-id:";

// The path without the ending of a compressed file: `a` and `a.gz` are one place.
[[nodiscard]] std::string_view place_of(std::string_view path);
// Every path of the same place, this one first.
[[nodiscard]] std::vector<std::string> paths_of_place(const std::string& path);
// The last part of its place.
[[nodiscard]] std::string_view file_name_of(std::string_view path);
// Whether the file name of `path` is that of `earlier` with a number or a date added or changed.
[[nodiscard]] bool is_rotated_from(std::string_view path, std::string_view earlier);
// Whether the file name of `path` is all that of `earlier`, and then a dot or the like.
[[nodiscard]] bool extends_name_of(std::string_view path, std::string_view earlier);
// Whether the two are alike but for a date, of eight digits or more, and that of `path` is the later.
[[nodiscard]] bool is_dated_after(std::string_view path, std::string_view earlier);
// Its folders that are named like `country=se`.
[[nodiscard]] std::string folder_columns_of(std::string_view path);

}  // namespace distributary
