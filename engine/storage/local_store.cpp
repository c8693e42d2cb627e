#include "engine/storage/local_store.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <random>

#include "engine/base/error.h"
#include "engine/io/file.h"

namespace distributary {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }
void sync_folder(const fs::path& folder) { File(folder, O_RDONLY | O_DIRECTORY).sync(); }

void make_folder(const fs::path& folder) {
  if (access(folder.c_str(), F_OK) == 0) return;
  make_folder(folder_of(folder));
  if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) throw Error::io("create", folder.string());
  sync_folder(folder_of(folder));
}

// A hidden file beside its final place, which is gone again when this is.
class Draft {
 public:
  Draft(const fs::path& location, std::string_view bytes) {
    thread_local std::mt19937_64 random(std::random_device{}());
    make_folder(folder_of(location));
    path_ = folder_of(location) / fmt::format(".{:016x}.tmp", random());
    File file(path_, O_WRONLY | O_CREAT | O_EXCL, 0666, location);
    try {
      file.write(bytes);
      file.sync();
      file.close();
    } catch (const Error&) {
      unlink(path());
      throw;
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path()); }

  [[nodiscard]] const char* path() const { return path_.c_str(); }

 private:
  fs::path path_;
};

class LocalStore final : public ObjectStore {
 public:
  [[nodiscard]] std::optional<std::string> get(const std::string& location) override {
    if (access(location.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
    return File(location, O_RDONLY).read_all();
  }

  [[nodiscard]] std::vector<std::string> list(const std::string& folder, std::string_view after) override {
    std::vector<std::string> names;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
         entry.increment(failure)) {
      if (std::string name = entry->path().filename(); name > after) names.push_back(std::move(name));
    }
    errno = failure.value();
    if (failure && errno != ENOENT && errno != ENOTDIR) throw Error::io("list", folder);
    std::ranges::sort(names);
    return names;
  }

  void put(const std::string& location, std::string_view bytes) override {
    const Draft draft(location, bytes);
    if (rename(draft.path(), location.c_str()) != 0) throw Error::io("create", location);
    sync_folder(folder_of(location));
  }

  [[nodiscard]] bool put_if_absent(const std::string& location, std::string_view bytes) override {
    const Draft draft(location, bytes);
    if (link(draft.path(), location.c_str()) != 0) {
      if (errno == EEXIST) return false;
      throw Error::io("create", location);
    }
    sync_folder(folder_of(location));
    return true;
  }

  void remove(const std::string& location) override {
    if (unlink(location.c_str()) != 0 && errno != ENOENT) throw Error::io("remove", location);
  }
};

}  // namespace

std::shared_ptr<ObjectStore> make_local_store() { return std::make_shared<LocalStore>(); }

}  // namespace distributary
