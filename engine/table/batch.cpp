#include "engine/table/batch.h"

namespace distributary {

void Batch::spill() {
  for (TableBatch& table : tables) {
    spool.put(table.changes->list, table.spilled);
    table.changes = std::make_shared<Changes>();
  }
  rows = {};
  bytes_spilled = bytes;
}

}  // namespace distributary
