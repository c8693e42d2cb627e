// Gives a schema to streams that came without one. It stands last, so each derived stream gets its own columns, and a
// new SCHEMA goes out exactly when a property appears or widens.
//
// Order:   shapes are kept in a ledger.
// Failure: a record without its key is rejected.
#pragma once

#include <memory>

#include "engine/stage/stage.h"

namespace distributary {

[[nodiscard]] std::unique_ptr<Stage> make_infer_schema();

}  // namespace distributary
