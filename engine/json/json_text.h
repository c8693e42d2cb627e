// A value as JSON text inside a JSON string: what a flattened array becomes.
//
// Users compare and hash this text, so it is spelled exactly as Meltano's mapper spells it: no blanks, ASCII only,
// and numbers as Python prints an int or a Decimal.
#pragma once

#include "engine/base/buffer.h"
#include "engine/json/row.h"

namespace distributary {

void write_as_json_text(const Cell& value, Buffer& out);

}  // namespace distributary
