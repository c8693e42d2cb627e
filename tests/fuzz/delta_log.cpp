// The input is the files of a Delta log, with a form feed after each. A file's first line is its name, or is empty for
// the next entry.
#include "distributary/error.h"
#include "engine/storage/url.h"
#include "stages/delta/definition.h"
#include "stages/delta/features.h"
#include "stages/delta/log.h"
#include "stages/delta/marks.h"
#include "stages/delta/snapshot.h"
#include "tests/fuzz/strict_json.h"
#include "tests/fuzz/targets.h"

namespace distributary::fuzz {
namespace {

class LogInMemory final : public ObjectStore {
 public:
  std::optional<std::string> get(const std::string& location) override {
    const auto file = files_.find(name_in(location));
    return file == files_.end() ? std::nullopt : std::optional(file->second);
  }
  std::vector<std::string> list(const std::string& /*folder*/, std::string_view after) override {
    std::vector<std::string> names;
    for (auto file = files_.upper_bound(std::string(after)); file != files_.end(); ++file) names.push_back(file->first);
    return names;
  }
  void put_hint(const std::string& location, std::string_view bytes) override { stage(location, bytes); }
  void stage(const std::string& location, std::string_view bytes) override { files_[name_in(location)] = bytes; }
  bool put_if_absent(const std::string& location, std::string_view bytes) override {
    return files_.emplace(name_in(location), bytes).second;
  }
  void remove(const std::string& location) override { files_.erase(name_in(location)); }

 private:
  static std::string name_in(const std::string& location) { return location.substr(location.rfind('/') + 1); }

  std::map<std::string, std::string> files_;
};

// What a load does with the log before and after it writes rows.
void open_and_commit(LogInMemory& log) {
  delta::Snapshot snapshot(log, "table");
  snapshot.refresh();
  if (!snapshot.exists()) return;
  delta::check_writable(snapshot.protocol(), snapshot.metadata(), "table");
  std::ignore = delta::transactions_for(delta::marks_in(snapshot.transactions()).mark, snapshot.transactions());
  for (const auto& [path, file] : snapshot.files()) {
    require(percent_decode(delta::encode_path(path)) == path, "a path is read back");
    std::ignore = delta::location_of(path);
  }

  delta::Definition definition(snapshot.metadata(), "table");
  std::ignore = definition.lineage();
  const uint32_t added = definition.find_or_add({"added", ColumnType::of(ColumnType::Base::integer), true});
  for (uint32_t column = 0; column <= added; ++column) {
    std::ignore = definition.has_statistics(column);
    Column changed = definition.table()[column];
    if (changed.may_widen) changed.type = ColumnType::of(ColumnType::Base::number);
    changed.owner = "a.b";
    definition.replace(column, changed);
  }
  const std::vector<Json> actions{Json::object({{"metaData", definition.metadata()}})};
  const ObjectStore::Claim entry = snapshot.next_entry(actions);
  require(is_json(entry.bytes), "an entry is valid JSON");
  require(log.put_if_absent(entry.location, entry.bytes), "the next version is free");
  snapshot.committed(actions);
  if (const std::optional<ObjectStore::Claim> checkpoint = snapshot.checkpoint())
    log.stage(checkpoint->location, checkpoint->bytes);

  delta::Snapshot again(log, "table");
  again.refresh();
  require(again.version() == snapshot.version() && again.files().size() == snapshot.files().size(),
          "a new reader finds the same version and files");
  delta::check_rows_removable(again.metadata(), "table");
}

}  // namespace

void delta_log(std::string_view bytes) {
  LogInMemory log;
  for (int64_t version = 0; !bytes.empty();) {
    std::string_view file = take_part(bytes, '\f');
    const std::string name(take_part(file));
    log.stage(name.empty() ? delta::entry_name(version++) : name, file);
  }
  try {
    open_and_commit(log);
  } catch (const Error& error) {
    require(!error.problems().front().remedy.empty(), "a refusal has a remedy");
  }
}

}  // namespace distributary::fuzz
