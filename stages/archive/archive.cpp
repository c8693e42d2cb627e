#include "stages/archive/archive.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <utility>

#include "stages/archive/decoder.h"
#include "stages/archive/document_reader.h"
#include "stages/archive/input_paths.h"
#include "stages/archive/line_reader.h"
#include "stages/archive/range_reader.h"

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
  // `claims` is null for files that are claimed already.
  Archive(std::vector<std::string> paths, InputFormat format, size_t chunk_bytes, FileClaims* claims)
      : paths_(std::move(paths)), format_(format), chunk_bytes_(chunk_bytes), claims_(claims) {
    if (claims == nullptr) return;
    for (const std::string& path : paths_) claims->will_read(path);
  }

  bool next(Chunk& chunk) override {
    while (!reader_ || !reader_->next(chunk)) {
      reader_.reset();
      if (opened_ == paths_.size()) return false;
      reader_ = open(paths_[opened_++]);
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
    return std::make_unique<Archive>(paths, InputFormat::jsonl, chunk_bytes_, claims_);
  }

 private:
  [[nodiscard]] std::unique_ptr<FileReader> open(const std::string& path) const {
    // Opening a named pipe would otherwise wait for its writer, with earlier chunks held up.
    File file = path == "-" ? File::borrow(STDIN_FILENO, "stdin") : File(path, O_RDONLY | O_NONBLOCK);
    Input::Reopen reopen;
    if (path != "-" && S_ISREG(file.status().st_mode)) {
      reopen = [path, format = format_] {
        constexpr size_t block_bytes = size_t{256} << 10;
        return std::make_unique<Archive>(std::vector{path}, format, block_bytes, nullptr);
      };
    }
    const auto make = format_ == InputFormat::json  ? make_document_reader
                      : can_be_read_in_ranges(file) ? make_range_reader
                                                    : make_line_reader;
    return make(std::move(file), std::move(reopen), chunk_bytes_);
  }

  std::vector<std::string> paths_;
  InputFormat format_;
  size_t chunk_bytes_;
  FileClaims* claims_;
  size_t opened_ = 0;
  std::unique_ptr<FileReader> reader_;
};

}  // namespace

std::unique_ptr<Source> open_archive(const std::vector<std::string>& arguments, InputFormat format, size_t chunk_bytes,
                                     FileClaims& claims) {
  return std::make_unique<Archive>(arguments.empty() ? std::vector<std::string>{"-"} : expand_inputs(arguments), format,
                                   chunk_bytes, &claims);
}

}  // namespace distributary
