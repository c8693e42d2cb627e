#include "stages/split/registry.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>

#include "distributary/error.h"
#include "engine/io/file.h"
#include "engine/io/output_file.h"

namespace distributary {
namespace {

bool is_entry(const Json& entry) {
  const auto is_key = [](const Json& key) { return key.is(Kind::array); };
  return entry["source"].is(Kind::string) && entry["template"].is(Kind::string) && entry["streams"].is(Kind::object) &&
         std::ranges::all_of(entry["streams"].members(), is_key, &Json::Member::value);
}

// The template's entries, by source: each a map from stream name to key.
std::map<std::string, Json*> streams_by_source(Json& registry, const std::string& name_template) {
  std::map<std::string, Json*> streams;
  for (Json& entry : registry.find("splits")->items()) {
    if (entry["template"] == name_template) streams.emplace(entry["source"].text(), entry.find("streams"));
  }
  return streams;
}

}  // namespace

Json Registry::read() const {
  const Json version = Json::integer(1);
  if (struct stat status{}; stat(path_.c_str(), &status) != 0 && errno == ENOENT) {
    return Json::object({{"version", version}, {"splits", Json::array()}});
  }
  std::string text = File(path_, O_RDONLY).read_all();
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  const Json registry = Json::parse(text).value_or(Json());
  if (registry["version"] != version || !registry["splits"].is(Kind::array) ||
      !std::ranges::all_of(registry["splits"].items(), is_entry)) {
    throw Error::data({path_ + " is not a registry of derived streams that this version can read",
                       "restore it; or delete it, and streams that no longer get records will keep their old rows"});
  }
  return registry;
}

std::vector<Json> Registry::keys_of(const std::string& parent) {
  const std::lock_guard lock(mutex_);
  if (!has_read_) remember_start(read());
  return keys_at_start_[parent];
}

void Registry::remember_start(Json registry) {
  has_read_ = true;
  for (const auto& [source, streams] : streams_by_source(registry, template_)) {
    for (Json::Member& stream : streams->members()) keys_at_start_[source].push_back(std::move(stream.value));
  }
}

void Registry::add(const std::string& source, const std::string& parent, const std::string& name,
                   const std::string& key) {
  (activated_.contains(source) ? unsaved_ : awaiting_activation_[source])
      .push_back({text_.copy(parent), text_.copy(name), text_.copy(key)});
}

void Registry::activate(const std::string& source) {
  activated_.insert(source);
  if (auto waiting = awaiting_activation_.extract(source))
    std::ranges::move(waiting.mapped(), std::back_inserter(unsaved_));
}

void Registry::save(bool now) {
  if (unsaved_.empty()) return;
  const auto start = std::chrono::steady_clock::now();
  if (!now && start < next_save_) return;
  merge_into_file();
  unsaved_.clear();
  // Saving early covers a run that is killed, but a large registry must not be rewritten for every chunk.
  constexpr int slowdown_bound = 10;
  next_save_ = start + slowdown_bound * (std::chrono::steady_clock::now() - start);
}

void Registry::merge_into_file() {
  make_parent_folders(path_);
  // The file itself is replaced, so the lock against other runs is on its folder.
  const File folder(std::filesystem::absolute(path_).parent_path(), O_RDONLY | O_DIRECTORY);
  flock(folder.descriptor(), LOCK_EX);
  Json registry = read();
  {
    const std::lock_guard lock(mutex_);
    if (!has_read_) remember_start(registry);
  }

  std::map<std::string, std::map<std::string, Json>> additions;
  for (const Derived& derived : unsaved_)
    additions[std::string(derived.parent)][std::string(derived.name)] = Json::parse(derived.key).value_or(Json());
  std::map<std::string, Json*> known = streams_by_source(registry, template_);
  for (const auto& [parent, streams] : additions) {
    if (known.contains(parent)) continue;
    registry.find("splits")->items().push_back(
        Json::object({{"source", parent}, {"template", template_}, {"streams", Json::object()}}));
  }
  known = streams_by_source(registry, template_);
  bool changed = false;
  for (auto& [parent, streams] : additions) {
    std::vector<Json::Member>& stored = known[parent]->members();
    for (const Json::Member& stream : stored) streams.erase(stream.name);
    for (auto& [name, key] : streams) stored.push_back({name, std::move(key)});
    std::ranges::sort(stored, {}, &Json::Member::name);
    changed = changed || !streams.empty();
  }
  if (!changed) return;
  OutputFile output(path_);
  output.file().write(registry.pretty());
  output.file().sync();
  output.commit();
}

}  // namespace distributary
