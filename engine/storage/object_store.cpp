#include "engine/storage/object_store.h"

#include <fmt/core.h>

#include "engine/storage/local_store.h"
#include "engine/storage/s3_client.h"
#include "engine/storage/s3_store.h"

namespace distributary {

std::shared_ptr<ObjectStore> store_for(const std::string& location) {
  if (is_in_s3(location)) return make_s3_store();
  if (is_url(location)) {
    throw Error::configuration({fmt::format("cannot keep files at {}://", location.substr(0, location.find(':'))),
                                "use a folder's path, or s3://BUCKET/PREFIX"});
  }
  return make_local_store();
}

}  // namespace distributary
