#include "stages/delta/log.h"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <set>
#include <utility>

#include "distributary/error.h"
#include "engine/base/time_text.h"
#include "engine/storage/url.h"
#include "stages/delta/parquet.h"

namespace distributary::delta {
namespace {

std::optional<int64_t> take_digits(std::string_view& text, size_t count) {
  const size_t before = text.size();
  const std::optional<int64_t> number = take_number(text, count);
  return before - text.size() == count ? number : std::nullopt;
}

// How many parts the checkpoint has whose part has this ending.
std::optional<int64_t> parts_of(std::string_view ending) {
  if (!take_in_any_case(ending, ".checkpoint.")) return std::nullopt;
  if (ending == "parquet") return 1;
  if (!take_digits(ending, 10) || !take(ending, '.')) return std::nullopt;
  const std::optional<int64_t> parts = take_digits(ending, 10);
  return ending == ".parquet" ? parts : std::nullopt;
}

}  // namespace

std::string entry_name(int64_t version) { return fmt::format("{:020}.json", version); }
std::string checkpoint_name(int64_t version) { return fmt::format("{:020}.checkpoint.parquet", version); }

LogFiles choose_log_files(const std::vector<std::string>& names, const std::string& table) {
  std::set<int64_t> entries;
  std::map<std::pair<int64_t, int64_t>, std::vector<std::string>> checkpoints;  // By version and number of parts.
  bool has_v2_checkpoint = false;
  for (const std::string& name : names) {
    std::string_view ending = name;
    const std::optional<int64_t> version = take_digits(ending, 20);
    if (!version) continue;
    if (ending == ".json") entries.insert(*version);
    const std::optional<int64_t> parts = parts_of(ending);
    if (parts) checkpoints[{*version, *parts}].push_back(name);
    has_v2_checkpoint = has_v2_checkpoint || (!parts && ending.starts_with(".checkpoint."));
  }
  LogFiles files;
  for (auto& [which, parts] : checkpoints) {
    if (std::ssize(parts) >= which.second) files = {which.first, std::move(parts), {}};
  }
  files.entries.assign(entries.lower_bound(files.checkpoint_version.value_or(0)), entries.end());
  int64_t expected = files.checkpoint_version.value_or(-1) + 1;
  for (const int64_t version : files.entries) {
    if (version == files.checkpoint_version || version == expected++) continue;
    throw Error::data(
        {has_v2_checkpoint ? "the table uses the feature v2Checkpoint, which is not supported"
                           : fmt::format("the log lacks version {}", expected - 1),
         has_v2_checkpoint ? "drop the feature from the table" : "restore _delta_log/" + entry_name(expected - 1),
         table});
  }
  return files;
}

std::vector<Json> read_entry(std::string_view text, const std::string& location) {
  std::vector<Json> actions;
  for (size_t line = 1; !text.empty(); ++line) {
    const std::string_view json = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), json.size() + 1));
    if (json.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    std::optional<Json> action = Json::parse(json);
    if (!action || !action->is(Kind::object))
      throw Error::data({"this line of the Delta log is not a JSON object", "restore the file from a complete copy",
                         fmt::format("{}:{}", location, line)});
    actions.push_back(std::move(*action));
  }
  return actions;
}

std::vector<Json> read_checkpoint(std::string_view file, const std::string& location) {
  const Parquet& module = parquet();
  try {
    return module.read_actions(file);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& cause) {
    throw unreadable_parquet(location, cause);
  }
}

std::string write_checkpoint(const std::vector<Json>& actions) {
  const Parquet& module = parquet();
  try {
    return module.write_actions(actions);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& cause) {
    throw Error::data({fmt::format("cannot write a checkpoint: {}", cause.what()), "repair the Delta log"});
  }
}

std::string location_of(const std::string& uri) {
  std::string location = percent_decode(uri);
  if (location.starts_with("s3a://")) return location.erase(2, 1);
  if (location.starts_with("file:/")) location.erase(0, location.find('/', location.starts_with("file://") ? 7 : 0));
  return location;
}

std::string encode_path(std::string_view path) { return percent_encode(path, "/="); }

}  // namespace distributary::delta
