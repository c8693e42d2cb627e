#include "engine/io/staged_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "distributary/error.h"
#include "engine/io/output_file.h"

namespace distributary {
namespace {

constexpr size_t worth_opening = size_t{256} << 10;
constexpr size_t most_gathered = size_t{48} << 20;

void sync_file_system(const std::string& folder) {
  if (syncfs(File(folder, O_RDONLY | O_DIRECTORY).descriptor()) != 0) throw Error::io("write to", folder);
}

}  // namespace

StagedFolder::StagedFolder(std::string path) : path_(std::move(path)) {
  while (path_.size() > 1 && path_.ends_with('/')) path_.pop_back();
  struct stat existing{};
  path_exists_ = stat(path_.c_str(), &existing) == 0;
  if (path_exists_ && !S_ISDIR(existing.st_mode)) {
    throw Error::configuration(
        {path_ + " is a file, but this output is a folder", "name a folder, which need not exist"});
  }
  make_parent_folders(path_);
  // A new folder appears with one rename. One that exists may hold other files, or be a mount point.
  hidden_path_ = hidden_path_in(path_exists_ ? path_ : std::filesystem::path(path_).parent_path().string());
  if (mkdir(hidden_path_.c_str(), 0777) != 0) throw Error::io("create files in", path_);
  show_in_use(hidden_.emplace(hidden_path_, O_RDONLY | O_DIRECTORY));
}

StagedFolder::~StagedFolder() {
  std::error_code left_behind;
  std::filesystem::remove_all(hidden_path_, left_behind);
}

size_t StagedFolder::add_file(std::string name) {
  files_.push_back({std::move(name), {}});
  return files_.size() - 1;
}

void StagedFolder::append(size_t file, std::string_view text) {
  std::string& gathered = files_[file].gathered;
  if (gathered.size() + text.size() >= worth_opening) return write_out(files_[file], text);
  const size_t capacity_before = gathered.capacity();
  gathered += text;
  gathered_bytes_ += gathered.capacity() - capacity_before;
  if (gathered_bytes_ < most_gathered) return;
  // Files above the average hold most of the memory and cost the fewest opens.
  const size_t average = gathered_bytes_ / files_.size();
  for (StagedFile& other : files_) {
    if (other.gathered.capacity() >= average / 2 && !other.gathered.empty()) write_out(other);
  }
}

void StagedFolder::write_out(StagedFile& file, std::string_view more) {
  File open(hidden_path_ + '/' + file.name, O_WRONLY | O_CREAT | O_APPEND, 0666, path_ + '/' + file.name);
  open.write(file.gathered);
  open.write(more);
  open.close();
  file.exists = true;
  gathered_bytes_ -= file.gathered.capacity() - std::string().capacity();
  std::string().swap(file.gathered);
}

void StagedFolder::commit(bool durable) {
  for (StagedFile& file : files_) {
    if (!file.exists || !file.gathered.empty()) write_out(file);
  }
  if (durable) sync_file_system(hidden_path_);
  if (path_exists_) {
    for (const StagedFile& file : files_) replace_file(hidden_path_ + '/' + file.name, path_ + '/' + file.name);
  } else {
    replace_file(hidden_path_, path_);
  }
  if (durable) File(path_exists_ ? path_ : path_ + "/..", O_RDONLY | O_DIRECTORY).sync();
}

}  // namespace distributary
