#include "stages/parquet_output/standing_rows.h"

#include <algorithm>

#include "engine/base/hash.h"
#include "engine/columnar/row_key.h"

namespace distributary::parquet_output {

StandingRows::StandingRows(const Table& table) : table_(table) {
  for (const std::string& name : table.key.value_or(std::vector<std::string>())) key_.push_back(table.find(name));
}

void StandingRows::add(const RowRef& row, int64_t version) {
  if (!key_.empty()) {
    const std::string_view key = key_of(row, table_, key_, scratch_);
    const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
    keyed_.push_back({hash.high64, hash.low64, stands_.size()});
  }
  stands_.push_back(!row.is_deletion);
  versions_.push_back(version);
}

void StandingRows::add_outdated() {
  stands_.push_back(false);
  versions_.push_back(no_version);
}

void StandingRows::settle_keys() {
  const auto later = keyed_.begin() + static_cast<ptrdiff_t>(settled_);
  std::sort(later, keyed_.end());
  std::inplace_merge(keyed_.begin(), later, keyed_.end());
  settled_ = 0;
  for (size_t at = 0; at < keyed_.size(); ++at) {
    const KeyedRow& own = keyed_[at];
    if (at + 1 < keyed_.size() && own.high == keyed_[at + 1].high && own.low == keyed_[at + 1].low) {
      stands_[own.row] = false;
      ++superseded_;
    } else {
      keyed_[settled_++] = own;
    }
  }
  keyed_.resize(settled_);
}

RowCounts StandingRows::count_rows(LoadedTable& /*table*/) {
  settle_keys();
  RowCounts counts;
  for (size_t row = 0; row < stands_.size(); ++row) {
    if (stands_[row]) ++counts[versions_[row]];
  }
  return counts;
}

void StandingRows::retire(LoadedTable& /*table*/, const std::set<int64_t>& versions, int64_t adopting) {
  has_adopted_ = has_adopted_ || adopting != no_version;
  for (size_t row = 0; row < stands_.size(); ++row) {
    if (stands_[row] && versions.contains(versions_[row])) stands_[row] = false;
    if (versions_[row] == no_version) versions_[row] = adopting;
  }
}

}  // namespace distributary::parquet_output
