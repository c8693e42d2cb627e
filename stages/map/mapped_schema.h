// The schema of a map's output.
#pragma once

#include "engine/stage/stream.h"
#include "stages/map/stream_maps.h"

namespace distributary {

// `entry` is null for a stream that passes through. Throws if the map removes a key. A Remover takes out
// the other spellings of what it removes.
[[nodiscard]] SchemaPtr mapped_schema(const MapEntry* entry, const Json& config, const Stream& input);

}  // namespace distributary
