// A chunk's records as rows in a store's own encoding, and the step that puts them there.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/stage/record.h"
#include "engine/table/changes.h"
#include "engine/table/store.h"

namespace distributary {

struct EncodedRows : Encoded {
  struct Row {
    const RowLayout* layout;
    size_t position;
    int64_t version;
    uint32_t size;  // With its origin.
    uint32_t stream_id;
    uint32_t origin_size;  // Zero for none. Its line is still that within the chunk.
    bool is_deletion;
  };

  std::vector<Row> rows;
  Buffer bytes;
  std::vector<std::shared_ptr<const RowLayout>> layouts;
  Buffer states;  // Their values, one on each line.

  void clear() override;
  [[nodiscard]] size_t position() const override { return reading_at; }
  void take_back(size_t position) override;
  void add_state(std::string_view message, const Cell& value) override;
};

[[nodiscard]] std::unique_ptr<Step> make_row_encoder(const TableStore& store, const TablePtr& table);

}  // namespace distributary
