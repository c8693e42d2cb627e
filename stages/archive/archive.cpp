#include "stages/archive/archive.h"

#include <filesystem>
#include <utility>

#include "stages/archive/file_stamps.h"
#include "stages/archive/input_paths.h"
#include "stages/archive/open_file.h"

namespace distributary {
namespace {

class Archive final : public Source, public InputFiles {
 public:
  Archive(std::vector<InputFile> files, const ReadingOptions& options, FileClaims& claims,
          std::vector<std::string> left_out = {})
      : files_(std::move(files)), left_out_(std::move(left_out)), options_(options), claims_(claims) {
    for (const InputFile& file : files_) {
      if (file.is_local()) claims.will_read(file.path, file.status);
    }
  }

  bool next(Chunk& chunk) override {
    while (!reader_ || !reader_->next(chunk)) {
      reader_.reset();
      if (opened_ == files_.size()) return false;
      const InputFile& file = files_[opened_++];
      reader_ = open_file(file, file.path, options_);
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
    return std::make_unique<Archive>(
        std::move(files), ReadingOptions{InputFormat::jsonl, options_.chunk_bytes, options_.checks_first}, claims_);
  }

  [[nodiscard]] const InputFiles* files() const override { return this; }
  [[nodiscard]] InputFormat format() const override { return options_.format; }

  [[nodiscard]] std::vector<StampedFile> list() const override {
    FileStamper stamper(options_.format);
    std::vector<StampedFile> listed;
    listed.reserve(files_.size());
    for (size_t at = 0; at < files_.size(); ++at) listed.emplace_back(stamper.describe(files_[at])).listed_at = at;
    return listed;
  }

  [[nodiscard]] std::optional<StampedFile> find(const std::string& path) const override {
    return FileStamper(options_.format).find(path);
  }

  [[nodiscard]] std::unique_ptr<FileReader> open(const StampedFile& file, Range text) const override {
    return open_file(input_of(file), file.name, {options_.format, options_.chunk_bytes, options_.checks_first, text});
  }

  [[nodiscard]] std::unique_ptr<FileReader> look_into(const StampedFile& file, size_t chunk_bytes) const override {
    return open_file(input_of(file), file.name, {options_.format, chunk_bytes, false});
  }

 private:
  [[nodiscard]] InputFile input_of(const StampedFile& file) const {
    if (file.path.empty()) return files_[file.listed_at];
    if (is_in_s3(file.path)) return {file.path, S3Object{file.path, file.stamp.size, file.stamp.etag}};
    return {file.path};
  }

  std::vector<InputFile> files_;
  std::vector<std::string> left_out_;
  ReadingOptions options_;
  FileClaims& claims_;
  size_t opened_ = 0;
  std::unique_ptr<FileReader> reader_;
};

}  // namespace

std::unique_ptr<Source> open_archive(const std::vector<InputItem>& items, InputFormat format, size_t chunk_bytes,
                                     FileClaims& claims, bool checks_first) {
  std::vector<std::string> left_out;
  std::vector<InputFile> files = expand_inputs(items, &left_out, checks_first);
  return std::make_unique<Archive>(std::move(files), ReadingOptions{format, chunk_bytes, checks_first}, claims,
                                   std::move(left_out));
}

std::unique_ptr<Source> empty_archive(InputFormat format, size_t chunk_bytes, FileClaims& claims) {
  return std::make_unique<Archive>(std::vector<InputFile>(), ReadingOptions{format, chunk_bytes, false}, claims);
}

}  // namespace distributary
