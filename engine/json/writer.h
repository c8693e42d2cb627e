// Writes cells as JSON. A value that no stage has edited is copied from the input as it stands.
#pragma once

#include "engine/base/buffer.h"
#include "engine/json/row.h"

namespace distributary {

// Writes `,"name":value` for each member of `object`.
void write_members(const Cell& object, Buffer& out);

void write_json(const Cell& value, Buffer& out);

}  // namespace distributary
