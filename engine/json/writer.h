// Writes cells as JSON. A value that no stage has edited is copied from the input as it stands.
#pragma once

#include "distributary/json.h"
#include "engine/base/buffer.h"
#include "engine/json/row.h"

namespace distributary {

[[nodiscard]] Json to_json(const Cell& value);
// Writes `,"name":value` for each member of `object`.
void write_members(const Cell& object, Buffer& out);

void write_json(const Cell& value, Buffer& out);
// As Json::dump() would: with no blanks, and strings spelled one way.
void write_compact_json(const Cell& value, Buffer& out);

}  // namespace distributary
