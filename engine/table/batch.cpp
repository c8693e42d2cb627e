#include "engine/table/batch.h"

namespace distributary {

void Batch::spill() {
  for (TableBatch& table : tables) {
    if (table.changes->list.empty()) continue;
    table.spilled.push_back(spool.put(*table.changes));
    table.changes = std::make_shared<Changes>();
  }
  bytes_spilled = bytes;
}

}  // namespace distributary
