#include "engine/storage/s3_store.h"

#include <fmt/core.h>

#include <mutex>
#include <set>
#include <tuple>

#include "engine/base/names.h"
#include "engine/storage/s3_client.h"

namespace distributary {
namespace {

constexpr long precondition_failed = 412;

HttpResponse put_unless_present(const std::string& location, std::string_view bytes) {
  return send_to_s3({"PUT", location, {{"if-none-match", "*"}}, bytes});
}

// Some stores ignore If-None-Match, and would let one writer overwrite another's commit.
void require_conditional_writes(const std::string& location) {
  static std::mutex mutex;
  static std::set<std::string> proven_buckets;
  const std::string bucket = S3Address(location).bucket;
  const std::lock_guard lock(mutex);
  if (proven_buckets.contains(bucket)) return;

  const std::string scratch = fmt::format("{}/.{}.tmp", location.substr(0, location.rfind('/')), random_name());
  HttpResponse response = put_unless_present(scratch, "probe");
  if (response.ok()) response = put_unless_present(scratch, "probe");
  if (!response.ok() && response.status != precondition_failed) throw s3_error("create", location, response);
  std::ignore = send_to_s3({"DELETE", scratch});  // A writer may lack the right to delete, and the file does no harm.
  if (response.ok()) {
    throw Error::data(
        {fmt::format("the store of s3://{} ignores If-None-Match, so writers could overwrite each other", bucket),
         "use a store, or a release of it, that has conditional writes"});
  }
  proven_buckets.insert(bucket);
}

class S3Store final : public ObjectStore {
 public:
  [[nodiscard]] std::optional<std::string> get(const std::string& location) override {
    HttpResponse response = send_to_s3({"GET", location});
    if (response.ok()) return std::move(response.body);
    if (s3_error_code(response) == "NoSuchKey") return std::nullopt;
    throw s3_error("read", location, response);
  }

  [[nodiscard]] std::vector<std::string> list(const std::string& folder, std::string_view after) override {
    const std::string prefix = without_final_slashes(folder) + '/';
    std::set<std::string> names;
    for (const S3Object& object : list_s3(prefix, S3Depth::one_level, after)) {
      std::string name = without_final_slashes(object.location.substr(prefix.size()));
      if (name > after) names.insert(std::move(name));
    }
    return {names.begin(), names.end()};
  }

  void put_hint(const std::string& location, std::string_view bytes) override { stage(location, bytes); }
  void stage(const std::string& location, std::string_view bytes) override {
    const HttpResponse response = send_to_s3({"PUT", location, {}, bytes});
    if (!response.ok()) throw s3_error("create", location, response);
  }

  [[nodiscard]] bool put_if_absent(const std::string& location, std::string_view bytes) override {
    require_conditional_writes(location);
    const HttpResponse response = put_unless_present(location, bytes);
    if (response.ok()) return true;
    // A sending whose reply was lost may have made the file.
    if (response.status == precondition_failed) return response.sendings > 1 && get(location) == bytes;
    if (response.is_transient()) {
      if (const std::optional<std::string> found = get(location)) return *found == bytes;
    }
    throw s3_error("create", location, response);
  }

  void remove(const std::string& location) override {
    const HttpResponse response = send_to_s3({"DELETE", location});
    if (!response.ok() && s3_error_code(response) != "NoSuchKey") throw s3_error("remove", location, response);
  }
};

}  // namespace

std::shared_ptr<ObjectStore> make_s3_store() { return std::make_shared<S3Store>(); }

}  // namespace distributary
