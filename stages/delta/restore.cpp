#include "stages/delta/restore.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "engine/base/hash.h"
#include "stages/delta/log.h"
#include "stages/delta/marks.h"

namespace distributary::delta {
namespace {

struct PastVersion {
  int64_t version;
  uint64_t files;  // The sum of their paths' hashes.
  StoredMarks marks;
  bool is_restored;  // Then its own marks are out of date too.
};

// From the last checkpoint up to `last`. None if the log no longer has them.
std::vector<PastVersion> versions_up_to(const Snapshot& snapshot, std::vector<std::string> names, int64_t last) {
  std::erase_if(names, [bound = entry_name(last)](const std::string& name) { return name > bound; });
  const bool has_start = std::ranges::any_of(
      names, [](const std::string& name) { return name == entry_name(0) || name.ends_with(".parquet"); });
  if (!has_start) return {};
  const LogFiles log = choose_log_files(names, snapshot.root());
  Snapshot past(snapshot.store(), snapshot.root());
  std::vector<PastVersion> versions;
  past.read_log(log, [&] {
    uint64_t files = 0;
    for (const auto& [path, add] : past.files()) files += hash_of(path);
    versions.push_back({past.version(), files, marks_in(past.transactions()), past.restored_at().has_value()});
  });
  return versions;
}

}  // namespace

StoredMarks marks_of(const Snapshot& snapshot) {
  if (const std::optional<int64_t> restored_at = snapshot.restored_at()) {
    const std::vector<std::string> names = snapshot.store().list(snapshot.root() + "/_delta_log", "");
    std::vector<PastVersion> versions = versions_up_to(snapshot, names, *restored_at);
    const uint64_t files = versions.empty() ? 0 : versions.back().files;
    for (; !versions.empty(); versions = versions_up_to(snapshot, names, versions.front().version - 1)) {
      for (const PastVersion& past : versions | std::views::reverse) {
        if (past.files == files && !past.is_restored) return past.marks;
      }
      if (versions.front().version == 0) break;
    }
  }
  return marks_in(snapshot.transactions());
}

}  // namespace distributary::delta
