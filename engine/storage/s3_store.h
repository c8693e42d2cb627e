#pragma once

#include <memory>

#include "engine/storage/object_store.h"

namespace distributary {

[[nodiscard]] std::shared_ptr<ObjectStore> make_s3_store();

}  // namespace distributary
