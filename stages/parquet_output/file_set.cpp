#include "stages/parquet_output/file_set.h"

#include <sys/mman.h>

#include <mutex>
#include <tuple>
#include <utility>

#include "distributary/error.h"
#include "engine/base/unicode.h"
#include "engine/io/output_file.h"
#include "engine/io/staged_folder.h"
#include "engine/storage/object_store.h"
#include "engine/storage/url.h"

namespace distributary::parquet_output {
namespace {

class OneFile final : public FileSet {
 public:
  explicit OneFile(const std::string& path) : file_(path) {}

  void add(const std::string& /*table*/, const Fill& fill) override {
    fill([this](std::string_view bytes) { file_.write({&bytes, 1}); });
  }
  void commit() override { file_.commit(); }

 private:
  OutputFile file_;
};

class Folder final : public FileSet {
 public:
  explicit Folder(const std::string& path) : folder_(path) {}

  void add(const std::string& table, const Fill& fill) override {
    std::unique_lock lock(mutex_);
    const size_t file = folder_.add_file(table + file_ending);
    lock.unlock();
    fill([&](std::string_view bytes) {
      const std::lock_guard held(mutex_);
      folder_.append(file, bytes);
    });
  }
  void commit() override { folder_.commit(true); }

 private:
  std::mutex mutex_;
  StagedFolder folder_;
};

// An object shows when it has been put whole, and there is no renaming.
class Bucket final : public FileSet {
 public:
  explicit Bucket(std::string path) : path_(std::move(path)), store_(store_for(path_)) {}

  void add(const std::string& table, const Fill& fill) override {
    const File file = temporary_file();
    fill([&](std::string_view bytes) { file.write(bytes); });
    const auto size = static_cast<size_t>(file.status().st_size);
    void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
    if (start == MAP_FAILED) throw Error::io("read", file.name());
    const auto unmap = [size](void* mapped) { munmap(mapped, size); };
    const std::unique_ptr<void, decltype(unmap)> mapped(start, unmap);
    store_->put_hint(location_of(path_, table), {static_cast<const char*>(start), size});
  }
  void commit() override {}

 private:
  std::string path_;
  std::shared_ptr<ObjectStore> store_;
};

}  // namespace

bool is_one_file(const std::string& path) { return to_lower(path).ends_with(file_ending); }

std::string location_of(const std::string& path, const std::string& table) {
  return is_one_file(path) ? path : path + (path.ends_with('/') ? "" : "/") + table + file_ending;
}

std::unique_ptr<FileSet> open_file_set(const std::string& path) {
  if (is_url(path)) return std::make_unique<Bucket>(path);
  if (is_one_file(path)) return std::make_unique<OneFile>(path);
  return std::make_unique<Folder>(path);
}

}  // namespace distributary::parquet_output
