// Signed and retried requests to S3, by location: `s3://BUCKET/KEY`, not percent-encoded.
//
// Threads: any, at once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/error.h"
#include "engine/storage/http.h"
#include "engine/storage/url.h"

namespace distributary {

inline bool is_in_s3(std::string_view location) { return location.starts_with("s3://"); }

struct S3Address {
  // Throws for a name that no bucket can have.
  explicit S3Address(const std::string& location);

  std::string bucket;
  std::string key;
};

struct S3Request {
  std::string method;
  std::string location;
  HttpHeaders headers = {};
  std::string_view body = {};
  Query query = {};
};

[[nodiscard]] HttpResponse send_to_s3(const S3Request& request);
// Makes the next request read the environment and the profile again.
void forget_aws_settings();
// S3's name for what went wrong, such as NoSuchKey.
[[nodiscard]] std::string s3_error_code(const HttpResponse& response);
[[nodiscard]] Error s3_error(std::string_view action, const std::string& location, const HttpResponse& response);

struct S3Object {
  std::string location;  // A folder's ends in a slash.
  uint64_t size = 0;
  std::string etag = {};
};

enum class S3Depth : uint8_t { one_level, all_levels };

// The first object that starts with `prefix`. Nothing, too, if the store will not say.
[[nodiscard]] std::optional<S3Object> first_listed(const std::string& prefix);
// What starts with `prefix`, and sorts after `prefix + after`, in order.
[[nodiscard]] std::vector<S3Object> list_s3(const std::string& prefix, S3Depth depth, std::string_view after = {});
[[nodiscard]] bool is_listing_forbidden(const std::string& prefix);

}  // namespace distributary
