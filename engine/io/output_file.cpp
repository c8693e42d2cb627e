#include "engine/io/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <random>

#include "distributary/error.h"

namespace distributary {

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
  return file;
}

void OutputFile::commit() {
  file_.close();
  if (!hidden_path_.empty()) replace_file(hidden_path_, final_path_);
  hidden_path_.clear();
}

std::string hidden_path_in(const std::string& folder) {
  std::random_device random;
  return std::filesystem::path(folder) / fmt::format(".distributary-{:08x}{:08x}.partial", random(), random());
}

void replace_file(const std::string& from, const std::string& to) {
  if (struct stat existing{}; stat(to.c_str(), &existing) == 0) chmod(from.c_str(), existing.st_mode & 0777);
  if (std::rename(from.c_str(), to.c_str()) != 0) throw Error::io("create", to);
}

}  // namespace distributary
