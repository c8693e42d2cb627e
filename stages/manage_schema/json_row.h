// Turns a fitted record's values back into a row, for outputs that write JSON.
//
// Threads: one for each worker.
#pragma once

#include <string>

#include "engine/stage/record.h"
#include "engine/table/table.h"
#include "engine/time/iso8601.h"

namespace distributary {

class JsonRow {
 public:
  explicit JsonRow(FieldTable& fields) : fields_(fields), root_(fields.add_root()) {}

  void rewrite(Record& record, const Table& table);

 private:
  Cell cell_of(const Value& value, const ColumnType& type, Arena& scratch);

  FieldTable& fields_;
  Field* root_;
  Row row_;
  LastDate last_date_;
  std::string decoded_;
};

}  // namespace distributary
