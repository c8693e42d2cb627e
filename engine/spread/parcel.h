// A parcel carries some of one part's changes to whoever commits their tables. It is bytes, for a shuffle to move, and
// only the same build reads it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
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

// The part, and the number of a batch or an input within it.
using PartItem = std::pair<uint32_t, uint32_t>;

struct ParcelInput {
  uint32_t number;
  bool is_batch_file;
};

[[nodiscard]] std::string pack_parcel(PartItem batch, std::span<const TableBatch* const> tables,
                                      const std::function<ParcelInput(const Reach&)>& input_of);

// Takes parcels in any order, and makes one batch of them, with its rows in a temporary file.
class ParcelStack {
 public:
  using ReopenInput = std::function<Input::Reopen(const std::string& name, bool is_batch_file)>;

  ParcelStack(bool names_ignore_case, ReopenInput reopen)
      : names_ignore_case_(names_ignore_case), reopen_(std::move(reopen)) {}

  void add(std::string_view parcel);
  // Call it once. The stack must outlive the batch.
  [[nodiscard]] std::unique_ptr<Batch> take();

 private:
  struct Target {
    LoadedTable loaded;
    std::map<PartItem, TableBatch> sections;
  };

  struct Latest {
    uint32_t batch;
    Reach* reach;
  };

  const Reach* reach_of(PartItem batch, const Json& input);

  bool names_ignore_case_;
  ReopenInput reopen_;
  std::unique_ptr<Batch> batch_ = std::make_unique<Batch>();
  std::map<std::string, Target> targets_;
  std::map<PartItem, Latest> inputs_;
  std::map<uint64_t, TablePtr> tables_;
  std::map<std::pair<uint64_t, std::vector<uint32_t>>, std::shared_ptr<const RowLayout>> layouts_;
};

}  // namespace distributary
