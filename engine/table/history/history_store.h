// All that a destination does for its history: it keeps numbered blobs, which never change.
//
// Threads: one at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace distributary {

class ObjectStore;

class HistoryStore {
 public:
  virtual ~HistoryStore() = default;

  // For messages.
  [[nodiscard]] virtual std::string where() const = 0;
  [[nodiscard]] virtual std::optional<std::string> get(uint64_t number) = 0;
  // Returns once it is durable; false if another was there first.
  [[nodiscard]] virtual bool put_if_absent(uint64_t number, std::string_view bytes) = 0;
};

inline constexpr const char* history_folder = "_distributary";
// Keeps them as files in the history_folder of `root`.
[[nodiscard]] std::unique_ptr<HistoryStore> history_in_folder(std::shared_ptr<ObjectStore> store,
                                                              const std::string& root);

}  // namespace distributary
