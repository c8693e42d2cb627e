// Puts any text into a URL so that it stays text.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace distributary {

using Query = std::map<std::string, std::string>;

// Escapes all but letters, digits, `-._~` and `kept`.
[[nodiscard]] std::string percent_encode(std::string_view text, std::string_view kept = {});
// A % that starts no escape stands for itself.
[[nodiscard]] std::string percent_decode(std::string_view text);
// `a=1&b=2`, sorted by name.
[[nodiscard]] std::string encode_query(const Query& query);
// Whether it starts with a scheme and `:/`.
[[nodiscard]] bool is_url(std::string_view text);
// A path, or an unencoded `SCHEME://BUCKET/KEY`, as an absolute URI.
[[nodiscard]] std::string uri_of(const std::string& location);
[[nodiscard]] std::string without_final_slashes(std::string text);

}  // namespace distributary
