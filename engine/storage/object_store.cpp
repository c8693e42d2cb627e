#include "engine/storage/object_store.h"

#include "engine/storage/local_store.h"

namespace distributary {

std::shared_ptr<ObjectStore> store_for(const std::string& /*location*/) { return make_local_store(); }

}  // namespace distributary
