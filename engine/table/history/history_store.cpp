#include "engine/table/history/history_store.h"

#include <fmt/core.h>

#include <utility>

#include "engine/storage/object_store.h"

namespace distributary {
namespace {

class FolderHistory final : public HistoryStore {
 public:
  FolderHistory(std::shared_ptr<ObjectStore> store, std::string folder)
      : store_(std::move(store)), folder_(std::move(folder)) {}

  [[nodiscard]] std::string where() const override { return folder_; }
  [[nodiscard]] std::optional<std::string> get(uint64_t number) override { return store_->get(location_of(number)); }
  [[nodiscard]] bool put_if_absent(uint64_t number, std::string_view bytes) override {
    return store_->put_if_absent(location_of(number), bytes);
  }

 private:
  [[nodiscard]] std::string location_of(uint64_t number) const {
    return fmt::format("{}/{:010}.history", folder_, number);
  }

  std::shared_ptr<ObjectStore> store_;
  std::string folder_;
};

}  // namespace

std::unique_ptr<HistoryStore> history_in_folder(std::shared_ptr<ObjectStore> store, const std::string& root) {
  return std::make_unique<FolderHistory>(std::move(store), root + '/' + history_folder);
}

}  // namespace distributary
