#include "stages/archive/archive.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <utility>

#include "engine/io/pipe_ends.h"
#include "stages/archive/checked_stream.h"
#include "stages/archive/decoder.h"
#include "stages/archive/document_reader.h"
#include "stages/archive/input_paths.h"
#include "stages/archive/line_reader.h"
#include "stages/archive/range_reader.h"
#include "stages/archive/s3_stream.h"

namespace distributary {
namespace {

// A file of size zero may be one that the kernel makes up as it is read; stdin may have been read from already.
bool can_be_read_in_ranges(const File& file, const struct stat& status, bool is_stdin) {
  if (!S_ISREG(status.st_mode) || status.st_size == 0) return false;
  if (is_stdin && lseek(file.descriptor(), 0, SEEK_CUR) != 0) return false;
  std::array<char, Decoder::magic_size> magic{};
  return Decoder::for_magic({magic.data(), file.read_at(0, magic.data(), magic.size())}) == nullptr;
}

class Archive final : public Source {
 public:
  // `claims` is null for files that are claimed already.
  Archive(std::vector<InputFile> files, InputFormat format, size_t chunk_bytes, FileClaims* claims, bool checks_first,
          std::vector<std::string> left_out = {})
      : files_(std::move(files)),
        left_out_(std::move(left_out)),
        format_(format),
        chunk_bytes_(chunk_bytes),
        claims_(claims),
        checks_first_(checks_first) {
    if (claims == nullptr) return;
    for (const InputFile& file : files_) {
      if (file.is_local()) claims->will_read(file.path, file.status);
    }
  }

  bool next(Chunk& chunk) override {
    while (!reader_ || !reader_->next(chunk)) {
      reader_.reset();
      if (opened_ == files_.size()) return false;
      reader_ = open(files_[opened_++]);
    }
    return true;
  }

  [[nodiscard]] std::optional<uint64_t> total_bytes() const override {
    uint64_t total = 0;
    for (const auto& [path, in_s3, in_memory, pipe, status] : files_) {
      if (pipe || (status && !S_ISREG(status->st_mode))) return std::nullopt;
      std::error_code not_a_file;
      total += in_s3       ? in_s3->size
               : in_memory ? in_memory->size()
               : status    ? static_cast<uint64_t>(status->st_size)
                           : std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, not_a_file);
      if (not_a_file) return std::nullopt;
    }
    return total;
  }

  [[nodiscard]] std::vector<std::string> left_out() const override { return left_out_; }

  [[nodiscard]] std::unique_ptr<Source> open_batch(const std::vector<std::string>& paths) const override {
    std::vector<InputFile> files;
    files.reserve(paths.size());
    for (const std::string& path : paths) files.push_back({path});
    return std::make_unique<Archive>(std::move(files), InputFormat::jsonl, chunk_bytes_, claims_, checks_first_);
  }

 private:
  [[nodiscard]] std::unique_ptr<FileReader> open(const InputFile& input) const {
    Input::Reopen reopen = [input, format = format_] { return reopen_archive(input, format); };
    const auto read_in_order = format_ == InputFormat::json ? make_document_reader : make_line_reader;
    if (input.in_s3)
      return read_in_order(checked(stream_from_s3(*input.in_s3), input), std::move(reopen), chunk_bytes_);
    if (input.in_memory) return read_in_order(stream_memory(*input.in_memory, input.path), nullptr, chunk_bytes_);
    if (input.pipe) {
      return read_in_order(stream_file(File::borrow(input.pipe->ends().reading.descriptor(), input.path)), nullptr,
                           chunk_bytes_);
    }
    // Opening a named pipe would otherwise wait for its writer, with earlier chunks held up.
    File file = input.path == "-" ? File::borrow(STDIN_FILENO, "stdin") : File(input.path, O_RDONLY | O_NONBLOCK);
    const struct stat status = file.status();
    if (input.path == "-" || !S_ISREG(status.st_mode)) reopen = nullptr;
    if (format_ != InputFormat::json && can_be_read_in_ranges(file, status, input.path == "-"))
      return make_range_reader(std::move(file), static_cast<uint64_t>(status.st_size), std::move(reopen), chunk_bytes_);
    std::unique_ptr<ByteStream> bytes = stream_file(std::move(file));
    if (reopen) bytes = checked(std::move(bytes), input);
    return read_in_order(std::move(bytes), std::move(reopen), chunk_bytes_);
  }

  [[nodiscard]] std::unique_ptr<ByteStream> checked(std::unique_ptr<ByteStream> bytes, const InputFile& input) const {
    if (!checks_first_) return bytes;
    return stream_checked(std::move(bytes), [input] {
      return input.in_s3 ? stream_from_s3(*input.in_s3) : stream_file(File(input.path, O_RDONLY));
    });
  }

  std::vector<InputFile> files_;
  std::vector<std::string> left_out_;
  InputFormat format_;
  size_t chunk_bytes_;
  FileClaims* claims_;
  bool checks_first_;
  size_t opened_ = 0;
  std::unique_ptr<FileReader> reader_;
};

}  // namespace

std::unique_ptr<Source> reopen_archive(const InputFile& file, InputFormat format) {
  constexpr size_t block_bytes = size_t{256} << 10;
  return std::make_unique<Archive>(std::vector{file}, format, block_bytes, nullptr, false);
}

std::unique_ptr<Source> open_archive(const std::vector<InputItem>& items, InputFormat format, size_t chunk_bytes,
                                     FileClaims& claims, bool checks_first) {
  std::vector<std::string> left_out;
  std::vector<InputFile> files = expand_inputs(items, &left_out);
  return std::make_unique<Archive>(std::move(files), format, chunk_bytes, &claims, checks_first, std::move(left_out));
}

}  // namespace distributary
