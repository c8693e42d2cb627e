#include "stages/delta/snapshot.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "distributary/error.h"
#include "engine/base/time_text.h"
#include "engine/storage/url.h"
#include "stages/delta/log.h"
#include "stages/delta/marks.h"

namespace distributary::delta {
namespace {

// As in `interval 2 weeks`. What cannot be read is kept for ever.
std::optional<int64_t> retention_in(const Json& property) {
  using Unit = std::pair<std::string_view, int64_t>;
  constexpr std::array<Unit, 4> units{
      {{"week", 604'800'000}, {"day", 86'400'000}, {"hour", 3'600'000}, {"minute", 60'000}}};
  std::string_view text = property.is(Kind::string) ? std::string_view(property.text()) : "1 week";
  take_in_any_case(text, "interval ");
  const std::optional<int64_t> count = take_number(text, 6);
  skip_spaces(text);
  for (const auto& [name, milliseconds] : units) {
    if (count && take_in_any_case(text, name) && text.size() <= 1) return *count * milliseconds;
  }
  return std::nullopt;
}

}  // namespace

int64_t now_in_milliseconds() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

std::string Snapshot::read(const std::string& name) const {
  if (std::optional<std::string> bytes = store_.get(in_log(name))) return std::move(*bytes);
  throw Error::data({"this file of the Delta log vanished while the log was being read", "run again", in_log(name)});
}

std::optional<std::vector<Json>> Snapshot::refresh() {
  if (exists()) {
    // Our own last entry is listed too, which shows that the table was neither cleaned up past it nor deleted.
    const std::vector<std::string> names = store_.list(root_ + "/_delta_log", checkpoint_name(version_));
    const auto is_listed = [&](int64_t version) { return std::ranges::binary_search(names, entry_name(version)); };
    if (is_listed(version_)) {
      std::vector<Json> news;
      while (is_listed(version_ + 1)) {
        const std::string name = entry_name(++version_);
        for (Json& action : read_entry(read(name), in_log(name))) apply(news.emplace_back(std::move(action)));
      }
      return news;
    }
  }
  read_log(choose_log_files(store_.list(root_ + "/_delta_log", ""), root_), [] {});
  return std::nullopt;
}

void Snapshot::read_log(const LogFiles& log, const std::function<void()>& on_version) {
  restored_at_.reset();
  files_.clear();
  removed_.clear();
  transactions_.clear();
  domains_.clear();
  metadata_.clear();
  protocol_ = Json();
  version_ = log.checkpoint_version.value_or(-1);
  for (const std::string& part : log.checkpoint_parts) {
    for (const Json& action : read_checkpoint(read(part), in_log(part))) apply(action);
  }
  for (const int64_t version : log.entries) {
    // A checkpoint has all that its own entry does, but for the operation.
    const bool is_checkpoints = std::exchange(version_, version) == version;
    for (const Json& action : read_entry(read(entry_name(version)), in_log(entry_name(version)))) {
      if (!is_checkpoints || action.find("commitInfo") != nullptr) apply(action);
    }
    on_version();
  }
  if (exists() && (metadata_.empty() || !protocol_.is(Kind::object)))
    throw Error::data({"the Delta log has no metaData or no protocol", "restore the log from a complete copy", root_});
}

void Snapshot::apply(const Json& action) {
  for (const auto& [name, value] : action.members()) {
    if (!value.is(Kind::object)) continue;
    if (name == "add" || name == "remove") {
      const std::string path = percent_decode(value["path"].text());
      (name == "add" ? removed_ : files_).erase(path);
      (name == "add" ? files_ : removed_)[path] = value.dump();
    } else if (name == "txn") {
      transactions_[value["appId"].text()] = value;
      if (restored_at_ && is_mark(value)) restored_at_.reset();
    } else if (name == "commitInfo") {
      if (value["operation"].text() == "RESTORE") restored_at_ = version_;
    } else if (name == "domainMetadata") {
      domains_[value["domain"].text()] = value;
    } else if (name == "metaData") {
      metadata_ = value.dump();
    } else if (name == "protocol") {
      protocol_ = value;
    }
  }
}

ObjectStore::Claim Snapshot::next_entry(const std::vector<Json>& actions) const {
  ObjectStore::Claim entry{in_log(entry_name(version_ + 1)), ""};
  for (const Json& action : actions) entry.bytes += action.dump() + '\n';
  return entry;
}

void Snapshot::committed(const std::vector<Json>& actions) {
  ++version_;
  for (const Json& action : actions) apply(action);
}

bool Snapshot::wants_checkpoint() const {
  if (version_ == 0) return false;
  const Json settings = metadata()["configuration"];
  const int64_t interval = std::max<int64_t>(1, settings["delta.checkpointInterval"].to_integer().value_or(10));
  return version_ % interval == 0 && settings["delta.checkpoint.writeStatsAsStruct"].text() != "true" &&
         settings["delta.checkpoint.writeStatsAsJson"].text() != "false";
}

std::optional<ObjectStore::Claim> Snapshot::checkpoint() {
  if (!wants_checkpoint()) return std::nullopt;
  std::vector<Json> actions;
  const auto add = [&](const char* name, Json value) {
    actions.emplace_back(Json::object()).set(name, std::move(value));
  };
  add("protocol", protocol_);
  add("metaData", metadata());
  std::erase_if(transactions_, [](const auto& transaction) { return is_dropped_mark(transaction.second); });
  for (const auto& [id, transaction] : transactions_) add("txn", transaction);
  for (const auto& [name, domain] : domains_) {
    if (domain["removed"].text() != "true") add("domainMetadata", domain);
  }
  for (const auto& [path, file] : files_) add("add", Json::parse(file).value_or(Json()));
  const std::optional<int64_t> retention =
      retention_in(metadata()["configuration"]["delta.deletedFileRetentionDuration"]);
  for (const auto& [path, file] : removed_) {
    Json removal = Json::parse(file).value_or(Json());
    if (!retention || removal["deletionTimestamp"].to_integer().value_or(0) > now_in_milliseconds() - *retention)
      add("remove", std::move(removal));
  }
  checkpoint_size_ = actions.size();
  return ObjectStore::Claim{in_log(checkpoint_name(version_)), write_checkpoint(actions)};
}

void Snapshot::point_at_checkpoint() const {
  const Json pointer = Json::object({{"version", version_}, {"size", Json::integer(checkpoint_size_)}});
  store_.put_hint(in_log("_last_checkpoint"), pointer.dump());
}

}  // namespace distributary::delta
