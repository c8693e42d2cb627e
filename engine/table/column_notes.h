// What a destination stores about a column beside its name and type, and how a load brings that up to date.
#pragma once

#include <string>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/table/table.h"

namespace distributary {

// These are members of `object`, which may have others.
void write_notes(const Column& column, Json& object);
void read_notes(const Json& object, Column& column);

// `stored`, with what a load has learnt and the type that it has widened to. Another load may have been there first:
// its type then stands, and this throws if it gave the column to another member.
[[nodiscard]] Column brought_up_to_date(Column stored, const Column& wanted, bool is_key, const std::string& table);
// For values that appeared in a column after a load had chosen its wider type.
[[nodiscard]] Error cannot_widen(const Column& wider, const std::string& table);

}  // namespace distributary
