// A parcel carries some of one part's changes to whoever commits their tables. It is bytes, for a shuffle to move, and
// only the same build reads it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/table/batch.h"

namespace distributary {

// The part, and the number of a batch within it.
using PartItem = std::pair<uint32_t, uint32_t>;

[[nodiscard]] std::string pack_parcel(PartItem batch, std::span<const TableBatch* const> tables);

// Takes parcels in any order, and makes one batch of them, with its rows in a temporary file.
class ParcelStack {
 public:
  explicit ParcelStack(bool names_ignore_case) : names_ignore_case_(names_ignore_case) {}

  void add(std::string_view parcel);
  // Call it once. The stack must outlive the batch.
  [[nodiscard]] std::unique_ptr<Batch> take();

 private:
  struct Target {
    LoadedTable loaded;
    std::map<PartItem, TableBatch> sections;
  };

  bool names_ignore_case_;
  std::unique_ptr<Batch> batch_ = std::make_unique<Batch>();
  std::map<std::string, Target> targets_;
  std::map<uint64_t, TablePtr> tables_;
  std::map<std::pair<uint64_t, std::vector<uint32_t>>, std::shared_ptr<const RowLayout>> layouts_;
};

}  // namespace distributary
