#include "stages/archive/job_commits.h"

#include <algorithm>
#include <charconv>
#include <sstream>
#include <utility>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/storage/object_store.h"
#include "stages/archive/name_shapes.h"
#include "stages/archive/side_files.h"

namespace distributary {
namespace {

constexpr std::string_view job_id_prefix = "-tid-";

std::string_view job_id_in(std::string_view name) {
  const size_t at = name.find(job_id_prefix);
  if (at == std::string_view::npos) return {};
  name.remove_prefix(at + job_id_prefix.size());
  return name.substr(0, name.find_first_of("-."));
}

// `part-00000-UUID…`
bool is_named_by_spark(std::string_view name) {
  constexpr std::string_view start = "part-";
  if (!name.starts_with(start)) return false;
  const size_t dash = name.find_first_not_of(decimal_digits, start.size());
  return dash != std::string_view::npos && starts_with_uuid(name.substr(dash + 1));
}

std::string text_or_empty(const std::string& location) { return store_for(location)->get(location).value_or(""); }

// A log has a file for each batch, `N` or `N.compact`. A compact one repeats all before it.
std::vector<std::string> batches_to_read(const std::vector<std::string>& names) {
  std::vector<std::pair<uint64_t, std::string>> batches;
  uint64_t last_compact = 0;
  for (const std::string& name : names) {
    uint64_t number = 0;
    const auto [end, failure] = std::from_chars(name.data(), name.data() + name.size(), number);
    const bool is_compact = std::string_view(end) == ".compact";
    if (failure != std::errc() || (*end != '\0' && !is_compact)) continue;
    batches.emplace_back(number, name);
    if (is_compact) last_compact = std::max(last_compact, number);
  }
  std::vector<std::string> needed;
  for (auto& [number, name] : batches) {
    if (number >= last_compact) needed.push_back(std::move(name));
  }
  return needed;
}

}  // namespace

DatabricksMarkers::DatabricksMarkers(std::string folder, const std::vector<std::string>& names)
    : folder_(std::move(folder)) {
  for (const std::string& name : names) {
    if (name.starts_with(started_marker_prefix)) started_.insert(name.substr(started_marker_prefix.size()));
    if (name.starts_with(committed_marker_prefix) && name.find('.') == std::string::npos) read_commit(name);
  }
}

void DatabricksMarkers::read_commit(const std::string& marker) {
  const std::string text = text_or_empty(folder_ + marker);
  if (text.empty()) return;  // A cancelled commit leaves an empty marker.
  const std::string job = marker.substr(committed_marker_prefix.size());
  const Json changes = Json::parse(text).value_or(Json());
  (changes["added"].is(Kind::array) ? committed_ : damaged_).insert(job);
  for (const Json& name : changes["added"].items()) added_.insert(name.text());
  for (const Json& name : changes["removed"].items()) removed_.insert(name.text());
}

bool DatabricksMarkers::disown(const std::string& name, std::string_view pattern) const {
  const std::string_view job = job_id_in(name);
  if (job.empty()) return removed_.contains(name);
  const bool is_asked_for =
      pattern.find(job) != std::string_view::npos && pattern.find("tid") != std::string_view::npos;
  if (removed_.contains(name) && !is_asked_for) return true;
  if (damaged_.contains(job)) {
    throw Error::data({"this commit marker has no list of added files, so it is unknown whether " + name + " counts",
                       "run again once the job has finished, or name the files to read",
                       folder_ + std::string(committed_marker_prefix) + std::string(job)});
  }
  if (committed_.contains(job)) return !added_.contains(name);
  return started_.contains(job) && !is_asked_for;  // With neither marker, they have been cleaned up since.
}

bool SparkSinkLogs::disown(std::string_view folder, const std::string& name) {
  if (!is_named_by_spark(name)) return false;
  // The log is above the partitions' folders.
  while (folder.find('=', folder_above(folder).size()) != std::string_view::npos) folder = folder_above(folder);
  auto log = committed_by_root_.find(folder);
  if (log == committed_by_root_.end()) log = committed_by_root_.emplace(folder, read(std::string(folder))).first;
  const std::optional<Names>& committed = log->second;
  return committed && !committed->contains(name);
}

std::optional<SparkSinkLogs::Names> SparkSinkLogs::read(const std::string& root) const {
  const std::string log = root + std::string(spark_log_folder) + '/';
  const std::vector<std::string> batches = batches_to_read(tree_.names_in(log));
  // A batch job, which the log knows nothing of, names its files in the same way.
  if (batches.empty() || tree_.has_file(root + std::string(success_marker))) return std::nullopt;
  Names committed;
  for (const std::string& batch : batches) {
    std::istringstream lines(text_or_empty(log + batch));
    std::string line;
    if (!std::getline(lines, line) || line != "v1") return std::nullopt;
    while (std::getline(lines, line)) {
      const Json entry = Json::parse(line).value_or(Json());
      // Its folder is where Spark wrote it, but the UUID makes the name enough.
      const std::string_view name = name_in_path(entry["path"].text());
      if (!is_named_by_spark(name)) return std::nullopt;
      committed.emplace(name);
    }
  }
  return committed.empty() ? std::nullopt : std::optional(std::move(committed));
}

}  // namespace distributary
