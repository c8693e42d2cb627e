// Keeps a run from writing over a file that it reads, or from writing one file for two purposes.
//
// Threads: any.
#pragma once

#include <sys/stat.h>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace distributary {

class FileClaims {
 public:
  // Both throw if the file is already claimed in a way that conflicts. `-` is stdin or stdout.
  void will_read(const std::string& path, const std::optional<struct stat>& known_status = {});
  void will_write(const std::string& path, const std::string& purpose);
  // Also throws if there is a folder, which would otherwise only show when some other files had been replaced.
  void will_write_file(const std::string& path, const std::string& purpose);
  [[nodiscard]] bool has_conflict() const { return has_conflict_; }

 private:
  // A file that exists is known by its inode, so that links and other spellings do not hide it.
  using Identity = std::variant<std::pair<dev_t, ino_t>, std::string>;

  void claim(const std::string& path, int standard_stream, const std::string& purpose,
             const std::optional<struct stat>& known_status = {});

  std::atomic<bool> has_conflict_ = false;
  std::mutex mutex_;
  std::map<Identity, std::string> purposes_;
};

}  // namespace distributary
