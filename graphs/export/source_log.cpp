#include "graphs/export/source_log.h"

#include <fmt/core.h>

#include <ranges>
#include <utility>

#include "distributary/error.h"
#include "engine/storage/url.h"
#include "stages/delta/log.h"

namespace distributary {
namespace {

const Json* find_action(const std::vector<Json>& actions, std::string_view kind) {
  for (const Json& action : actions) {
    if (action[kind].is(Kind::object)) return &action[kind];
  }
  return nullptr;
}

bool is_beyond(const std::string& name, const LogRange& limit) {
  const bool is_checkpoint = name.find(".checkpoint.") != std::string::npos;
  if (is_checkpoint && !limit.checkpoint) return true;
  const std::string last = delta::entry_name(is_checkpoint ? limit.checkpoint.value_or(0) : limit.version);
  return name.substr(0, name.find('.')) > last.substr(0, last.find('.'));
}

// A V2 checkpoint under a classic name becomes a classic one.
void add_checkpoint_part(const TableSource& source, const std::string& path, std::vector<Json>& actions) {
  for (Json& action : delta::read_checkpoint(source.read(path), source.place() + '/' + path)) {
    if (const Json* sidecar = action.find("sidecar")) {
      if (path.starts_with("_delta_log/_sidecars/"))
        throw Error::data({"a sidecar names another", "restore the log from a complete copy", source.place()});
      const std::string file = percent_decode((*sidecar)["path"].text());
      add_checkpoint_part(source, "_delta_log/_sidecars/" + file.substr(file.rfind('/') + 1), actions);
    } else if (action.find("checkpointMetadata") == nullptr) {
      actions.push_back(std::move(action));
    }
  }
}

void refuse_commits_kept_elsewhere(const Json& protocol, const std::string& place) {
  for (const Json& feature : protocol["writerFeatures"].items()) {
    const std::string& name = feature.text();
    if (name == "catalogManaged" || name.starts_with("catalogOwned") || name.starts_with("coordinatedCommits")) {
      throw Error::data({fmt::format("the table has the feature {}, so its log may lack commits", name),
                         "export a copy of the table that has no such feature", place});
    }
  }
}

}  // namespace

const Json& SourceLog::newest(std::string_view kind) const {
  static const Json none;
  for (const auto& [version, actions] : std::views::reverse(entries)) {
    if (const Json* found = find_action(actions, kind)) return *found;
  }
  const Json* found = find_action(checkpoint, kind);
  return found == nullptr ? none : *found;
}

SourceLog read_source_log(TableSource& source, const std::optional<LogRange>& limit) {
  std::vector<std::string> names = source.log_names();
  if (limit) std::erase_if(names, [&](const std::string& name) { return is_beyond(name, *limit); });
  const delta::LogFiles files = delta::choose_log_files(names, source.place());
  SourceLog log;
  log.range = {files.checkpoint_version,
               files.entries.empty() ? files.checkpoint_version.value_or(0) : files.entries.back()};
  for (const std::string& part : files.checkpoint_parts)
    add_checkpoint_part(source, "_delta_log/" + part, log.checkpoint);
  for (const int64_t version : files.entries) {
    const std::string path = "_delta_log/" + delta::entry_name(version);
    log.entries[version] = delta::read_entry(source.read(path), source.place() + '/' + path);
  }
  if (log.newest("metaData").is(Kind::null) || log.newest("protocol").is(Kind::null))
    throw Error::data({"there is no Delta table here", "name the folder that has _delta_log in it", source.place()});
  refuse_commits_kept_elsewhere(log.newest("protocol"), source.place());
  return log;
}

}  // namespace distributary
