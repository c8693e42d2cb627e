#include "stages/archive/s3_tree.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

namespace distributary {
namespace {

// A policy may allow no other prefix than the one that the user gave.
std::vector<S3Object> list_if_allowed(const std::string& prefix) {
  try {
    return list_s3(prefix, S3Depth::one_level);
  } catch (const Error&) {
    if (!is_listing_forbidden(prefix)) throw;
    return {};
  }
}

std::span<const S3Object> starting_with(std::span<const S3Object> sorted, const std::string& prefix) {
  const auto first = std::ranges::lower_bound(sorted, prefix, {}, &S3Object::location);
  return {first, std::partition_point(first, sorted.end(),
                                      [&](const S3Object& object) { return object.location.starts_with(prefix); })};
}

void add_names(std::span<const S3Object> objects, const std::string& folder, std::vector<std::string>& names) {
  for (const S3Object& object : starting_with(objects, folder)) {
    if (object.location == folder) continue;  // Some stores show a folder as an empty object.
    const std::string_view rest = std::string_view(object.location).substr(folder.size());
    const std::string_view name = rest.substr(0, rest.find('/'));
    if (names.empty() || names.back() != name) names.emplace_back(name);
  }
}

class S3Tree final : public FileTree {
 public:
  explicit S3Tree(std::string prefix) : prefix_(std::move(prefix)), objects_(list_s3(prefix_, S3Depth::all_levels)) {}

  [[nodiscard]] std::vector<std::string> names_in(const std::string& folder) override {
    std::vector<std::string> names;
    add_names(objects_, folder, names);
    if (!folder.starts_with(prefix_))
      add_names(list_if_allowed(folder == folder_in_path(prefix_) ? folder + '_' : folder), folder, names);
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
  }

  [[nodiscard]] Entry look_up(const std::string& path) override {
    std::optional<S3Object> object;
    if (!path.starts_with(prefix_)) {
      object = find_object(path, false);
    } else if (const auto found = starting_with(objects_, path); !found.empty() && found[0].location == path) {
      object = found[0];
    }
    Entry entry{.is_folder = !starting_with(objects_, path + '/').empty()};
    if (object && !path.ends_with('/')) entry.file = InputFile{path, std::move(object)};
    return entry;
  }

 private:
  std::string prefix_;
  std::vector<S3Object> objects_;
};

}  // namespace

std::optional<S3Object> find_object(const std::string& location, bool may_be_skipped) {
  if (std::optional<S3Object> listed = may_be_skipped ? first_listed(location) : std::nullopt;
      listed && listed->location == location)
    return listed;
  // To ask for one byte takes no right to list the bucket.
  const HttpResponse response = send_to_s3({"GET", location, {{"range", "bytes=0-0"}}});
  if (response.status == 416) return S3Object{location};  // It is empty.
  if (s3_error_code(response) == "NoSuchKey" || response.status == 403) return std::nullopt;
  if (!response.ok()) throw s3_error("open", location, response);
  S3Object object{location, response.body.size(), response.header("etag")};
  const std::string range = response.header("content-range");
  std::from_chars(range.data() + range.find('/') + 1, range.data() + range.size(), object.size);
  return object;
}

std::optional<S3Object> find_named_object(const std::string& argument, bool may_be_skipped) {
  const S3Address address(argument);
  if (address.key.empty() || address.key.ends_with('/')) return std::nullopt;
  std::optional<S3Object> object = find_object(argument, may_be_skipped);
  // Some stores show a folder as an empty object.
  if (object && object->size == 0 && !list_s3(argument + '/', S3Depth::one_level).empty()) return std::nullopt;
  return object;
}

std::unique_ptr<FileTree> make_s3_tree(const std::string& prefix) { return std::make_unique<S3Tree>(prefix); }

}  // namespace distributary
