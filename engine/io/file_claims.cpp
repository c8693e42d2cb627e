#include "engine/io/file_claims.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "distributary/error.h"
#include "engine/io/output_file.h"

namespace distributary {
namespace {

constexpr const char* reading = "an input";

}  // namespace

void FileClaims::will_read(const std::string& path, const std::optional<struct stat>& known_status) {
  claim(path, STDIN_FILENO, reading, known_status);
}

void FileClaims::will_write(const std::string& path, const std::string& purpose) {
  claim(path, STDOUT_FILENO, purpose);
}

void FileClaims::will_write_file(const std::string& path, const std::string& purpose) {
  will_write(path, purpose);
  if (struct stat existing{}; lstat(path.c_str(), &existing) == 0 && S_ISDIR(existing.st_mode))
    throw Error::data({fmt::format("cannot create {}, which is a folder", path), "remove it, or write somewhere else"});
}

void FileClaims::claim(const std::string& path, int standard_stream, const std::string& purpose,
                       const std::optional<struct stat>& known_status) {
  Identity identity;
  struct stat status = {};
  if (known_status) status = *known_status;
  if (known_status || (is_standard_stream(path) ? fstat(standard_stream, &status) : stat(path.c_str(), &status)) == 0) {
    if (!S_ISREG(status.st_mode)) return;
    identity = std::pair(status.st_dev, status.st_ino);
  } else {
    std::error_code unresolved;
    identity = std::filesystem::weakly_canonical(std::filesystem::absolute(path, unresolved), unresolved).string();
    if (unresolved) return;  // Opening it will say why.
  }
  const std::lock_guard lock(mutex_);
  const auto [claimed, is_new] = purposes_.emplace(identity, purpose);
  if (is_new || (purpose == reading && claimed->second == reading)) return;
  has_conflict_ = true;
  throw Error::configuration(
      {fmt::format("{} is both {} and {}", is_standard_stream(path) ? "stdout" : path, claimed->second, purpose),
       "give each its own path, and keep outputs out of folders that are read"});
}

}  // namespace distributary
