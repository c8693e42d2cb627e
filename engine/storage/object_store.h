// Whole files by location, in a local folder or in S3. A location is a path, or `s3://BUCKET/KEY`; neither is
// percent-encoded.
//
// Threads: any, at once.
// Failure: thrown as an Error that names the location.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace distributary {

class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  // Nothing if it does not exist.
  [[nodiscard]] virtual std::optional<std::string> get(const std::string& location) = 0;
  // The names directly in `folder` that sort after `after`, in order. None if there is no such folder.
  [[nodiscard]] virtual std::vector<std::string> list(const std::string& folder, std::string_view after) = 0;
  // Shows the file whole or not at all, makes the folders above it, and returns once it is durable. Returns false if
  // another file was there first.
  [[nodiscard]] virtual bool put_if_absent(const std::string& location, std::string_view bytes) = 0;
  // Between them these do the same for many files at once, where making each durable on its own would be slow. A staged
  // file has a new name that nothing refers to yet; it is whole and durable before any later claim shows.
  struct Claim {
    std::string location;
    std::string bytes;
    bool won = false;
  };
  virtual void stage(const std::string& location, std::string_view bytes) = 0;
  virtual void put_all_if_absent(std::span<Claim> claims) {
    for (Claim& claim : claims) claim.won = put_if_absent(claim.location, claim.bytes);
  }
  // Replaces a file, whole. It may be lost with the machine's power.
  virtual void put_hint(const std::string& location, std::string_view bytes) = 0;
  virtual void remove(const std::string& location) = 0;
};

// The store that holds `location`.
[[nodiscard]] std::shared_ptr<ObjectStore> store_for(const std::string& location);

}  // namespace distributary
