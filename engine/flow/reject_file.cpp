#include "engine/flow/reject_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "engine/base/unicode.h"
#include "engine/io/output_file.h"
#include "engine/stage/reject_line.h"

namespace distributary {
namespace {

constexpr mode_t owner_only = 0600;

File create(const std::string& path) {
  make_parent_folders(path);
  if (struct stat earlier{}; lstat(path.c_str(), &earlier) == 0 && S_ISREG(earlier.st_mode)) {
    if (earlier.st_size == 0) {
      unlink(path.c_str());
    } else {
      size_t number = 1;
      while (std::filesystem::exists(fmt::format("{}.{}", path, number))) ++number;
      replace_file(path, fmt::format("{}.{}", path, number));
    }
  }
  File file(path, O_WRONLY | O_CREAT | O_APPEND, owner_only);
  // A link may lead to a file that others can read. The file behind /dev/stderr is not ours to change.
  if (S_ISREG(file.status().st_mode) && !path.starts_with("/dev/")) fchmod(file.descriptor(), owner_only);
  return file;
}

}  // namespace

RejectFile::RejectFile(const std::string& path) : file_(create(path)) {}

std::string RejectFile::lines_for(const Chunk& chunk) {
  std::string lines;
  for (const Event& event : chunk.results.events) {
    const auto* rejection = std::get_if<Rejection>(&event.what);
    if (rejection == nullptr) continue;
    lines += reject_line(chunk.input->name(), chunk.line_number(event.line), rejection->problem.cause, rejection->text);
  }
  return lines;
}

void RejectFile::write(std::string_view lines) {
  const std::lock_guard lock(mutex_);
  file_.write(lines);
  is_synced_ = is_synced_ && lines.empty();
}

void RejectFile::sync() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_synced_, true) || !S_ISREG(file_.status().st_mode)) return;
  file_.sync();
  if (!std::exchange(is_named_, true)) sync_name(file_.name());
}

}  // namespace distributary
