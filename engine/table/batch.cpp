#include "engine/table/batch.h"

namespace distributary {

void Batch::spill() {
  for (TableBatch& table : tables) {
    // A writer holds an entry whole, so none is large.
    constexpr size_t entry_bytes = size_t{4} << 20;
    const std::vector<Change>& list = table.changes->list;
    for (auto first = list.begin(), end = first; first != list.end(); first = end) {
      for (size_t size = 0; end != list.end() && size < entry_bytes; ++end) size += sizeof(Change) + end->size;
      table.spilled.push_back(spool.put({first, end}));
    }
    table.changes = std::make_shared<Changes>();
  }
  rows = {};
  bytes_spilled = bytes;
}

}  // namespace distributary
