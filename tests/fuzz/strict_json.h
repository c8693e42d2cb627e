// simdjson's validating parser as the judge of JSON.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/json.h"

namespace distributary::fuzz {

// Respells what we accept and simdjson does not: long numbers, lone surrogates, NaN and Infinity. What is invalid for
// another reason stays so.
[[nodiscard]] std::string tamed(std::string_view text);
// For what we write, which may hold the first two of those.
[[nodiscard]] bool is_json(std::string_view text);
// Requires that `ours` is what simdjson reads from `text`, or that both refuse it.
void require_same_reading(const std::string& text, const std::optional<Json>& ours);

}  // namespace distributary::fuzz
