#include "engine/table/store.h"

#include <fmt/core.h>

#include "engine/json/strings.h"

namespace distributary {

bool LoadedTable::may_use(const std::string& table, const std::optional<Lineage>& owner) const {
  if (is_declared && owner && owner->stream != lineage.stream) throw shared_table(table, owner->stream, lineage.stream);
  // A stream that only has an ACTIVATE_VERSION may not retire the rows of a table that it never loaded.
  return is_declared || (owner && owner->stream == lineage.stream);
}

Error shared_table(const std::string& table, const std::string& owner, const std::string& stream) {
  return Error::data({fmt::format("stream {} would go to the table {}, which is that of stream {}", quote(stream),
                                  quote(table), quote(owner)),
                      "rename one of them with a select stage; to share the table, give both the very same name"});
}

}  // namespace distributary
