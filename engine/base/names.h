// Matching, suggesting and shortening the names of streams, fields and options.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace distributary {

// Equality, or else a whole-name glob as Meltano reads it: `*`, `?`, `[a-c]` and `[!a-c]`, with no escape character.
[[nodiscard]] bool matches_glob(std::string_view pattern, std::string_view name);
[[nodiscard]] bool has_wildcard(std::string_view pattern);

// The candidate that `word` is most likely a slip of the keyboard for.
[[nodiscard]] std::optional<std::string> near_match(std::string_view word, const std::vector<std::string>& candidates);
// A remedy for an unknown `word`: its near match, or else the first few candidates.
[[nodiscard]] std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

// `_` and eight hex digits that depend on `text` alone.
[[nodiscard]] std::string hash_suffix(std::string_view text);
// Sixteen hex digits that no other run will choose.
[[nodiscard]] std::string random_name();
// `name` if it fits, or else its start and its hash_suffix.
[[nodiscard]] std::string shorten_to(size_t max_bytes, std::string_view name);
[[nodiscard]] std::string table_name(std::string_view stream);

}  // namespace distributary
