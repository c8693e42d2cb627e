// A value as JSON text inside a JSON string: what a flattened array becomes.
//
// Users compare and hash this text, so it is spelled exactly as Meltano's mapper spells it: no blanks, ASCII only,
// and numbers as Python prints an int or a Decimal.
#pragma once

#include <string>
#include <string_view>

#include "engine/base/buffer.h"
#include "engine/json/row.h"

namespace distributary {

void write_as_json_text(const Cell& value, Buffer& out);

// Python's spelling of the Decimal that a JSON number stands for: `1e5` is `1E+5`, and `1.10` stays.
[[nodiscard]] std::string decimal_text(std::string_view number);

}  // namespace distributary
