#include "graphs/export/table_source.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "engine/storage/object_store.h"
#include "engine/storage/s3_client.h"
#include "engine/storage/url.h"
#include "stages/delta/log.h"

namespace distributary {
namespace {

class StoredTable final : public TableSource {
 public:
  explicit StoredTable(const std::string& location) : root_(without_final_slashes(location) + '/') {}

  [[nodiscard]] std::string place() const override { return without_final_slashes(root_); }

  [[nodiscard]] std::vector<std::string> log_names() override {
    return store_for(root_)->list(root_ + "_delta_log", "");
  }

  [[nodiscard]] std::optional<SourceFile> find(const std::string& uri) override {
    const bool is_absolute = is_url(uri) || uri.starts_with('/');
    const std::string location = normal(is_absolute ? delta::location_of(uri) : root_ + percent_decode(uri));
    const bool is_inside = location.starts_with(root_);
    if (!is_url(location) ? access(location.c_str(), F_OK) != 0 : is_inside && !listing().contains(location))
      return std::nullopt;
    return SourceFile{is_url(uri) ? uri : uri_of(location), is_inside ? location.substr(root_.size()) : ""};
  }

  [[nodiscard]] std::string read(const std::string& path) const override { return read_stored(root_ + path); }

 private:
  static std::string normal(const std::string& location) {
    const size_t start = is_url(location) ? std::min(location.find(":/") + 3, location.size()) : 0;
    return location.substr(0, start) + std::filesystem::path(location.substr(start)).lexically_normal().native();
  }

  // Taken after the log's, so it has the files of every entry.
  const std::set<std::string>& listing() {
    if (listing_.empty()) {
      for (S3Object& object : list_s3(root_, S3Depth::all_levels)) listing_.insert(std::move(object.location));
    }
    return listing_;
  }

  std::string root_;
  std::set<std::string> listing_;
};

}  // namespace

std::unique_ptr<TableSource> open_stored_table(const std::string& location) {
  return std::make_unique<StoredTable>(location);
}

std::string read_stored(const std::string& location) {
  std::optional<std::string> bytes = store_for(location)->get(location);
  if (!bytes)
    throw Error::data(
        {location + " does not exist", "restore the file, or run again if the table was being cleaned up"});
  return std::move(*bytes);
}

}  // namespace distributary
