// The payload of a lakeFS hook.
#pragma once

#include <string>

namespace distributary {

struct LakefsRef {
  std::string repository;
  std::string ref;      // Empty if there is nothing to export.
  std::string commit;   // Whatever lakeFS resolves to it.
  bool is_new = false;  // Nothing has been exported for this ref.
};

// `-` is stdin. The deletion of a ref gives only its repository.
[[nodiscard]] LakefsRef read_lakefs_event(const std::string& path);

}  // namespace distributary
