#include "engine/io/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <filesystem>

#include "distributary/error.h"
#include "engine/base/names.h"

namespace distributary {
namespace {

constexpr std::string_view hidden_start = ".distributary-";
constexpr std::string_view hidden_end = ".partial";

// Failures are passed over, as they only cost space.
void remove_abandoned(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure); entry != fs::directory_iterator(); entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(hidden_start) || !name.ends_with(hidden_end)) continue;
    // A new, empty one may be about to be locked.
    const bool is_new = entry->last_write_time(failure) > fs::file_time_type::clock::now() - std::chrono::minutes(1);
    if (is_new && fs::is_empty(entry->path(), failure)) continue;
    const File hidden = File::adopt(open(entry->path().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), name);
    if (flock(hidden.descriptor(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry->path(), failure);
  }
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : file_(open(path)) {}

OutputFile::~OutputFile() {
  if (!hidden_path_.empty()) unlink(hidden_path_.c_str());
}

File OutputFile::open(const std::string& path) {
  if (is_standard_stream(path) || path == "/dev/stdout") return File::borrow(STDOUT_FILENO, "stdout");
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  const bool is_descriptor = path == "/dev/stderr" || path.starts_with("/dev/fd/");
  if (is_descriptor || (exists && !S_ISREG(existing.st_mode))) return {path, O_WRONLY | O_APPEND};

  make_parent_folders(path);
  // Renaming over a symbolic link would replace the link and leave its target stale.
  final_path_ = exists ? std::filesystem::canonical(path).string() : path;
  const std::string hidden = hidden_path_in(std::filesystem::path(final_path_).parent_path());
  File file(hidden, O_WRONLY | O_CREAT | O_EXCL, exists ? existing.st_mode & 0777 : 0666, path);
  hidden_path_ = hidden;
  show_in_use(file);
  return file;
}

void OutputFile::write(std::span<const std::string_view> pieces) {
  constexpr size_t worth_writing_back = size_t{8} << 20;
  file_.write(pieces);
  for (const std::string_view piece : pieces) bytes_held_back_ += piece.size();
  if (hidden_path_.empty() || bytes_held_back_ < worth_writing_back) return;
  bytes_held_back_ = 0;
  sync_file_range(file_.descriptor(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void OutputFile::commit() {
  if (!hidden_path_.empty()) {
    file_.sync();
    replace_file(hidden_path_, final_path_);
    hidden_path_.clear();
    sync_name(final_path_);
  }
  file_.close();
}

std::string hidden_path_in(const std::string& folder) {
  remove_abandoned(folder.empty() ? "." : folder);
  return std::filesystem::path(folder) / fmt::format("{}{}{}", hidden_start, random_name(), hidden_end);
}

void show_in_use(const File& hidden) { flock(hidden.descriptor(), LOCK_EX | LOCK_NB); }

void sync_name(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path() / ".";
  // A drop box may take files without letting us open it.
  if (access(folder.c_str(), R_OK) == 0) File(folder, O_RDONLY | O_DIRECTORY).sync();
}

void replace_file(const std::string& from, const std::string& to) {
  if (struct stat existing{}; stat(to.c_str(), &existing) == 0) chmod(from.c_str(), existing.st_mode & 0777);
  if (std::rename(from.c_str(), to.c_str()) != 0) throw Error::io("create", to);
}

}  // namespace distributary
