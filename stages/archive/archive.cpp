#include "stages/archive/archive.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <utility>

#include "stages/archive/decoder.h"
#include "stages/archive/input_paths.h"
#include "stages/archive/range_reader.h"
#include "stages/archive/stream_reader.h"

namespace distributary {
namespace {

// A file of size zero may be one that the kernel makes up as it is read; stdin may have been read from already.
bool can_be_read_in_ranges(const File& file) {
  const struct stat status = file.status();
  if (!S_ISREG(status.st_mode) || status.st_size == 0 || lseek(file.descriptor(), 0, SEEK_CUR) != 0) return false;
  std::array<char, Decoder::magic_size> magic{};
  return Decoder::for_magic({magic.data(), file.read_at(0, magic.data(), magic.size())}) == nullptr;
}

class Archive final : public Source {
 public:
  Archive(std::vector<std::string> paths, size_t chunk_bytes, FileClaims& claims)
      : paths_(std::move(paths)), chunk_bytes_(chunk_bytes), claims_(claims) {
    for (const std::string& path : paths_) claims.will_read(path);
  }

  bool next(Chunk& chunk) override {
    while (!reader_ || !reader_->next(chunk)) {
      reader_.reset();
      if (opened_ == paths_.size()) return false;
      const std::string& path = paths_[opened_++];
      // Opening a named pipe would otherwise wait for its writer, with earlier chunks held up.
      File file = path == "-" ? File::borrow(STDIN_FILENO, "stdin") : File(path, O_RDONLY | O_NONBLOCK);
      reader_ = can_be_read_in_ranges(file) ? make_range_reader(std::move(file), chunk_bytes_)
                                            : std::make_unique<StreamReader>(std::move(file), chunk_bytes_);
    }
    return true;
  }

  [[nodiscard]] std::optional<uint64_t> total_bytes() const override {
    uint64_t total = 0;
    for (const std::string& path : paths_) {
      std::error_code not_a_file;
      total += std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, not_a_file);
      if (not_a_file) return std::nullopt;
    }
    return total;
  }

  [[nodiscard]] std::unique_ptr<Source> open_batch(const std::vector<std::string>& paths) const override {
    return std::make_unique<Archive>(paths, chunk_bytes_, claims_);
  }

 private:
  std::vector<std::string> paths_;
  size_t chunk_bytes_;
  FileClaims& claims_;
  size_t opened_ = 0;
  std::unique_ptr<FileReader> reader_;
};

}  // namespace

std::unique_ptr<Source> open_archive(const std::vector<std::string>& arguments, size_t chunk_bytes,
                                     FileClaims& claims) {
  return std::make_unique<Archive>(arguments.empty() ? std::vector<std::string>{"-"} : expand_inputs(arguments),
                                   chunk_bytes, claims);
}

}  // namespace distributary
