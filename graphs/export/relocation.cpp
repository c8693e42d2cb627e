#include "graphs/export/relocation.h"

#include <fmt/core.h>

#include <cstdint>
#include <utility>

#include "distributary/error.h"
#include "engine/base/hash.h"
#include "engine/json/strings.h"
#include "engine/storage/url.h"
#include "stages/delta/log.h"

namespace distributary {
namespace {

// The relative URI of a deletion vector of type `u`, whose text is a folder and then a UUID in Z85.
std::optional<std::string> vector_uri(const std::string& text) {
  constexpr std::string_view z85 =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  constexpr size_t encoded_size = 20;
  constexpr size_t group_size = 5;
  if (text.size() < encoded_size) return std::nullopt;
  const std::string folder = text.substr(0, text.size() - encoded_size);
  if (text.find_first_not_of(z85, folder.size()) != std::string::npos) return std::nullopt;
  std::string uuid;
  for (size_t at = folder.size(); at < text.size(); at += group_size) {
    uint32_t word = 0;
    for (const char digit : text.substr(at, group_size))
      word = static_cast<uint32_t>((word * z85.size()) + z85.find(digit));
    uuid += fmt::format("{:08x}", word);
  }
  for (const size_t at : {8U, 13U, 18U, 23U}) uuid.insert(at, 1, '-');
  return delta::encode_path(fmt::format("{}{}deletion_vector_{}.bin", folder, folder.empty() ? "" : "/", uuid));
}

class Relocator {
 public:
  Relocator(TableSource& source, std::optional<std::string> copy_to) : source_(source), copy_to_(std::move(copy_to)) {}

  void relocate(std::vector<Json>& actions) {
    for (Json& action : actions) {
      for (auto& [kind, file] : action.members()) {
        if ((kind == "add" || kind == "remove" || kind == "cdc") && file.is(Kind::object)) relocate(kind, file);
      }
    }
  }

  Copies finish() {
    if (missing_.empty()) return std::move(copies_);
    throw Error::data({fmt::format("the table needs {}, which does not exist", quote(missing_.begin()->second)),
                       "restore the file, or export a version that is whole", source_.place()});
  }

 private:
  void relocate(const std::string& kind, Json& file) {
    const std::string path = file["path"].text();
    const Json& vector = file["deletionVector"];
    const std::string identity =
        Json::array({percent_decode(path), vector["storageType"], vector["pathOrInlineDv"], vector["offset"]}).dump();
    const bool is_read = kind != "remove";
    if (!is_read) missing_.erase(identity);
    const auto new_uri = [&](const std::string& uri) {
      std::optional<std::string> found = find(uri, is_read);
      if (!found && kind == "add") missing_[identity] = uri;
      return found;
    };

    file.set("path", new_uri(path).value_or(path));
    const std::string type = vector["storageType"].text();
    if (type != "u" && type != "p") return;
    const std::string text = vector["pathOrInlineDv"].text();
    const std::optional<std::string> uri = new_uri(type == "u" ? vector_uri(text).value_or(text) : text);
    // A copy is where `u` looks for it, and can then move with the export.
    if (!uri || (copy_to_ && type == "u")) return;
    Json& edited = *file.find("deletionVector");
    edited.set("storageType", "p");
    edited.set("pathOrInlineDv", copy_to_ ? uri_of(*copy_to_) + '/' + *uri : *uri);
  }

  std::optional<std::string> find(const std::string& uri, bool is_read) {
    const std::optional<SourceFile> file = source_.find(uri);
    if (!file) return std::nullopt;
    if (!copy_to_) {
      refuse_shared_address(*file);
      return file->uri;
    }
    const std::string path = file->path.empty() ? fmt::format("outside/{:016x}", hash_of(file->uri)) : file->path;
    if (path.starts_with("_delta_log/"))
      throw Error::data(
          {"the log names a data file inside _delta_log", "restore the log from a complete copy", source_.place()});
    if (is_read) copies_.emplace(path, *file);
    return delta::encode_path(path);
  }

  // A reader would take the two for one file, and lose rows.
  void refuse_shared_address(const SourceFile& file) {
    const std::string& first = paths_.try_emplace(file.uri, file.path).first->second;
    if (first == file.path) return;
    throw Error::data({fmt::format("{} and {} are stored as one object", quote(first), quote(file.path)),
                       "export with --copy", source_.place()});
  }

  TableSource& source_;
  std::optional<std::string> copy_to_;
  Copies copies_;
  std::map<std::string, std::string> missing_;  // What each live file lacks, by the file's identity.
  std::map<std::string, std::string> paths_;    // By URI.
};

}  // namespace

Copies relocate(SourceLog& log, TableSource& source, const std::optional<std::string>& copy_to) {
  Relocator relocator(source, copy_to);
  relocator.relocate(log.checkpoint);
  for (auto& [version, actions] : log.entries) relocator.relocate(actions);
  return relocator.finish();
}

}  // namespace distributary
