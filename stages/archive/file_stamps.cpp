#include "stages/archive/file_stamps.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>

#include "stages/archive/file_tree.h"
#include "stages/archive/s3_tree.h"

namespace distributary {
namespace {

uint64_t nanoseconds_in(const statx_timestamp& time) {
  return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

// What has no name any more, such as a deleted file behind /dev/fd, keeps the one that it was given.
std::string resolved(const std::string& path) {
  std::error_code failure;
  const std::filesystem::path real = std::filesystem::canonical(path, failure);
  return failure ? std::filesystem::absolute(path, failure) : real;
}

}  // namespace

StampedFile FileStamper::describe(const InputFile& file) {
  StampedFile described{file.path, "", {.holds_documents = holds_documents_}};
  FileStamp& stamp = described.stamp;
  if (file.in_s3) {
    described.path = file.in_s3->location;
    stamp.size = file.in_s3->size;
    stamp.etag = file.in_s3->etag;
  }
  if (!file.is_local() || file.path == "-") return described;

  struct statx status{};
  const auto look = [&](int flags) {
    return statx(AT_FDCWD, file.path.c_str(), flags, STATX_BASIC_STATS | STATX_BTIME, &status) == 0;
  };
  if (!look(AT_SYMLINK_NOFOLLOW)) {
    described.path = resolved(file.path);  // It must not pass for a pipe, as another file may soon be there.
    return described;
  }
  const bool is_link = S_ISLNK(status.stx_mode);
  if ((is_link && !look(0)) || !S_ISREG(status.stx_mode)) return described;
  if (is_link) {
    described.path = resolved(file.path);
  } else {
    const auto [folder, is_new] = resolved_folders_.try_emplace(std::string(folder_in_path(file.path)));
    if (is_new) folder->second = resolved(folder->first + '.');
    described.path = folder->second + (folder->second.ends_with('/') ? "" : "/");
    described.path += name_in_path(file.path);
  }
  stamp.size = status.stx_size;
  stamp.modified = nanoseconds_in(status.stx_mtime);
  stamp.changed = nanoseconds_in(status.stx_ctime);
  stamp.born = (status.stx_mask & STATX_BTIME) != 0 ? nanoseconds_in(status.stx_btime) : 0;
  stamp.inode = status.stx_ino;
  return described;
}

std::optional<StampedFile> FileStamper::find(const std::string& path) {
  const std::optional<S3Object> object = is_in_s3(path) ? find_object(path, true) : std::nullopt;
  if (is_in_s3(path) && !object) return std::nullopt;
  resolved_folders_.emplace(folder_in_path(path), folder_in_path(path));
  StampedFile file = describe({path, object});
  return !object && file.stamp.changed == 0 ? std::nullopt : std::optional(std::move(file));
}

}  // namespace distributary
