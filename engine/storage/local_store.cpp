#include "engine/storage/local_store.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "distributary/error.h"
#include "engine/base/names.h"
#include "engine/io/file.h"

namespace distributary {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// Writes files without waiting, and then makes them durable together.
class Unsynced {
 public:
  // Errors call it `name`.
  void write(const fs::path& path, std::string_view bytes, const std::string& name) {
    make_folder(folder_of(path));
    File file(path, O_WRONLY | O_CREAT | O_EXCL, 0666, name);
    try {
      file.write(bytes);
      sync_file_range(file.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);  // Gives the disk a head start.
      file.close();
    } catch (const Error&) {
      unlink(path.c_str());
      throw;
    }
    add(path);
  }

  void add(const fs::path& path) {
    const std::lock_guard lock(mutex_);
    paths_[path] = ++changes_;
    paths_[folder_of(path)] = changes_;
  }

  void sync() {
    // Each fsync waits for the disk, while syncfs waits once, though for other programs' files too.
    constexpr size_t most_fsyncs = 12;
    std::unique_lock lock(mutex_);
    const std::map<fs::path, uint64_t> paths = paths_;
    const uint64_t changes = changes_;
    lock.unlock();
    std::set<dev_t> devices;
    for (const auto& [path, change] : paths) {
      struct stat status{};
      const bool is_alone = paths.size() <= most_fsyncs;
      if (stat(path.c_str(), &status) != 0 || (!is_alone && devices.contains(status.st_dev))) continue;
      const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
      if (descriptor < 0 && errno == ENOENT) continue;  // Another thread's draft.
      const bool failed = descriptor < 0 || (is_alone ? fsync(descriptor) : syncfs(descriptor)) != 0;
      const int cause = errno;
      close(descriptor);
      errno = cause;
      if (failed) throw Error::io("write", path.string());
      devices.insert(status.st_dev);
    }
    lock.lock();
    std::erase_if(paths_, [&](const auto& path) { return path.second <= changes; });
  }

 private:
  void make_folder(const fs::path& folder) {
    // Another thread must not find the folder before it is noted.
    const std::lock_guard lock(mutex_);
    if (access(folder.c_str(), F_OK) == 0) return;
    make_folder(folder_of(folder));
    if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) throw Error::io("create", folder.string());
    add(folder);
  }

  std::recursive_mutex mutex_;
  std::map<fs::path, uint64_t> paths_;  // With the count of changes at their last.
  uint64_t changes_ = 0;
};

// A hidden file beside its final place, which is gone again when this is.
class Draft {
 public:
  Draft(Unsynced& unsynced, const fs::path& location, std::string_view bytes) {
    path_ = folder_of(location) / fmt::format(".{}.tmp", random_name());
    unsynced.write(path_, bytes, location);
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

  [[nodiscard]] bool put_if_absent(const std::string& location, std::string_view bytes) override {
    Claim claim{location, std::string(bytes)};
    put_all_if_absent({&claim, 1});
    return claim.won;
  }

  void put_hint(const std::string& location, std::string_view bytes) override {
    const Draft draft(unsynced_, location, bytes);
    if (rename(draft.path(), location.c_str()) != 0) throw Error::io("create", location);
  }

  void stage(const std::string& location, std::string_view bytes) override {
    unsynced_.write(location, bytes, location);
  }

  void put_all_if_absent(std::span<Claim> claims) override {
    std::deque<Draft> drafts;
    for (const Claim& claim : claims) drafts.emplace_back(unsynced_, claim.location, claim.bytes);
    unsynced_.sync();
    for (Claim& claim : claims) {
      claim.won = link(drafts.front().path(), claim.location.c_str()) == 0;
      if (!claim.won && errno != EEXIST) throw Error::io("create", claim.location);
      drafts.pop_front();
      unsynced_.add(claim.location);
    }
    unsynced_.sync();
  }

  void remove(const std::string& location) override {
    if (unlink(location.c_str()) != 0 && errno != ENOENT) throw Error::io("remove", location);
  }

 private:
  Unsynced unsynced_;
};

}  // namespace

std::shared_ptr<ObjectStore> make_local_store() { return std::make_shared<LocalStore>(); }

}  // namespace distributary
