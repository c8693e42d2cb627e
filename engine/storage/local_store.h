#pragma once

#include <memory>

#include "engine/storage/object_store.h"

namespace distributary {

[[nodiscard]] std::shared_ptr<ObjectStore> make_local_store();

}  // namespace distributary
