#include "stages/archive/local_tree.h"

#include <filesystem>

#include "engine/storage/local_store.h"

namespace distributary {
namespace {

class LocalTree final : public FileTree {
 public:
  [[nodiscard]] std::vector<std::string> names_in(const std::string& folder) override {
    return store_->list(or_current(folder), {});
  }

  [[nodiscard]] Entry look_up(const std::string& path) override {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return {.file = InputFile{path}, .is_reachable = false};
    if (S_ISDIR(status.st_mode)) return {.is_folder = true};
    return {.file = InputFile{.path = path, .status = status}};
  }

  [[nodiscard]] bool is_link(const std::string& path) override { return std::filesystem::is_symlink(path); }

  [[nodiscard]] std::string identity(const std::string& folder) override {
    return std::filesystem::weakly_canonical(or_current(folder) + "/.");
  }

 private:
  static std::string or_current(const std::string& folder) { return folder.empty() ? "." : folder; }

  std::shared_ptr<ObjectStore> store_ = make_local_store();
};

}  // namespace

std::unique_ptr<FileTree> make_local_tree() { return std::make_unique<LocalTree>(); }

}  // namespace distributary
