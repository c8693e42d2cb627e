#include "engine/table/store.h"

#include <fmt/core.h>

#include "engine/json/strings.h"

namespace distributary {

Error shared_table(const std::string& table, const std::string& owner, const std::string& stream) {
  return Error::data({fmt::format("stream {} would go to the table {}, which is that of stream {}", quote(stream),
                                  quote(table), quote(owner)),
                      "rename one of them with a select stage; to share the table, give both the very same name"});
}

}  // namespace distributary
