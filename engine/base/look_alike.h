// When two names are one name in two spellings, and when one is probably the other mistyped.
#pragma once

#include <string>
#include <string_view>

namespace distributary {

// What all spellings of a name share. They differ in letter case, in the separators between their words, and in how
// Unicode encodes their accents: `userId`, `user_id` and `User ID` give `userid`. A separator that parts no words is
// kept, so `_id` is not `id`, `-1` is not `1`, and `v1_1` is not `v11`.
[[nodiscard]] std::string spelling_key(std::string_view name);
[[nodiscard]] bool is_same_name(std::string_view left, std::string_view right);

// Whether a letter added, dropped, changed or swapped, or accents left out, make one name of the other. It is false for
// the same name, for names with other numbers (`phone1`, `phone2`), and for short ones (`ip`, `id`; `date`, `data`).
[[nodiscard]] bool is_one_slip_away(std::string_view left, std::string_view right);

}  // namespace distributary
