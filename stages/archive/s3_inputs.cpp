#include "stages/archive/s3_inputs.h"
#include "stages/archive/input_paths.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>
#include <span>

#include "engine/base/names.h"

namespace distributary {
namespace {

using Parts = std::span<const std::string>;

std::vector<std::string> parts_of(const std::string& key) {
  const std::filesystem::path path = without_final_slashes(key);
  return {path.begin(), path.end()};
}

// Whether the pattern matches the key, or a folder in which the key is not hidden.
bool covers(Parts pattern, Parts key) {
  if (pattern.empty()) return std::ranges::none_of(key, is_hidden);
  if (pattern[0] == "**" && covers(pattern.subspan(1), key)) return true;
  if (key.empty() || (is_hidden(key[0]) && !is_hidden(pattern[0]))) return false;
  if (pattern[0] == "**") return covers(pattern, key.subspan(1));
  return matches_glob(pattern[0], key[0]) && covers(pattern.subspan(1), key.subspan(1));
}

// Asks for one byte, which takes no right to list the bucket.
std::optional<S3Object> find_object(const std::string& location) {
  const HttpResponse response = send_to_s3({"GET", location, {{"range", "bytes=0-0"}}});
  if (response.status == 416) return S3Object{location};  // It is empty.
  if (s3_error_code(response) == "NoSuchKey" || response.status == 403) return std::nullopt;
  if (!response.ok()) throw s3_error("open", location, response);
  S3Object object{location, response.body.size(), response.header("etag")};
  const std::string range = response.header("content-range");
  std::from_chars(range.data() + range.find('/') + 1, range.data() + range.size(), object.size);
  return object;
}

}  // namespace

std::vector<S3Object> find_s3_inputs(const std::string& argument) {
  const S3Address address(argument);
  if (!address.key.empty() && !address.key.ends_with('/')) {
    // Some stores show a folder as an empty object.
    if (const std::optional<S3Object> object = find_object(argument)) {
      if (object->size != 0 || list_s3(argument + '/', S3Depth::one_level).empty()) return {*object};
    }
  }
  const std::string prefix = has_wildcard(address.key) ? argument.substr(0, argument.find_first_of("*?["))
                                                       : without_final_slashes(argument) + '/';
  const std::vector<std::string> pattern = parts_of(address.key);
  std::vector<S3Object> objects = list_s3(prefix, S3Depth::all_levels);
  std::erase_if(objects, [&](const S3Object& object) {
    return object.location.ends_with('/') || !covers(pattern, parts_of(S3Address(object.location).key));
  });
  return objects;
}

}  // namespace distributary
