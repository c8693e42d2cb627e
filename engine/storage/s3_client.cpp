#include "engine/storage/s3_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <map>
#include <mutex>
#include <optional>
#include <sstream>

#include "engine/storage/aws_signature.h"
#include "engine/storage/retry.h"

namespace distributary {
namespace {

using Xml = boost::property_tree::ptree;

// Empty if it is not XML.
Xml parse_xml(const std::string& text) {
  try {
    Xml document;
    std::istringstream stream(text);
    read_xml(stream, document);
    return document;
  } catch (const boost::property_tree::xml_parser_error&) {
    return {};
  }
}

// The settings, and what replies have taught about them.
class Account {
 public:
  AwsSettings settings_for(const std::string& bucket) {
    const std::lock_guard lock(mutex_);
    if (!settings_) settings_ = read_aws_settings();
    AwsSettings settings = *settings_;
    if (const auto found = regions_.find(bucket); found != regions_.end()) settings.region = found->second;
    return settings;
  }

  // Whether other settings than those `used` may succeed: the bucket's own region, or keys renewed in their file.
  bool learn(const std::string& bucket, const AwsSettings& used, const HttpResponse& response) {
    if (response.status != 301 && response.status != 307 && response.status != 400) return false;
    const std::lock_guard lock(mutex_);
    std::string region = response.header("x-amz-bucket-region");
    if (region.empty()) region = parse_xml(response.body).get("Error.Region", "");
    if (!region.empty() && region != used.region) {
      regions_[bucket] = region;
      return true;
    }
    if (s3_error_code(response) != "ExpiredToken") return false;
    settings_ = read_aws_settings();
    return settings_->session_token != used.session_token;
  }

  void forget_settings() {
    const std::lock_guard lock(mutex_);
    settings_.reset();
  }

 private:
  std::mutex mutex_;
  std::optional<AwsSettings> settings_;
  std::map<std::string, std::string> regions_;
};

// Never destroyed, as a run may be going on at exit.
Account& aws_account() {
  static Account& account = *new Account;
  return account;
}

std::string bucket_url(const AwsSettings& settings, const std::string& bucket) {
  if (!settings.endpoint.empty()) return settings.endpoint + '/' + bucket;
  const std::string host = fmt::format("s3.{}.amazonaws.com{}", percent_encode(settings.region),
                                       settings.region.starts_with("cn-") ? ".cn" : "");
  // AWS's certificate covers one label before the host.
  const bool is_label = bucket.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  return is_label ? fmt::format("https://{}.{}", bucket, host) : fmt::format("https://{}/{}", host, bucket);
}

bool is_transient(const HttpResponse& response) {
  // 409 leaves a conditional write undecided.
  return response.is_transient() || response.status == 409 ||
         (response.status == 400 && s3_error_code(response) == "RequestTimeout");
}

std::string remedy_for(const HttpResponse& response) {
  if (response.status == 0) return "check the network, and AWS_ENDPOINT_URL or AWS_REGION";
  if (response.status == 404) return "check the names of the bucket and the key; a bucket must exist beforehand";
  if (is_transient(response)) return "the store is busy or failing; run again later";
  return "check the AWS keys, their permissions for this bucket, and the region";
}

S3Request listing_request(const S3Address& prefix) {
  return {.method = "GET",
          .location = "s3://" + prefix.bucket + '/',
          .query = {{"list-type", "2"}, {"prefix", prefix.key}}};
}

S3Object listed_object(const S3Request& listing, const Xml& item) {
  return {listing.location + item.get("Key", ""), item.get("Size", uint64_t{0}), item.get("ETag", "")};
}

}  // namespace

S3Address::S3Address(const std::string& location) {
  const size_t start = std::string_view("s3://").size();
  const size_t slash = std::min(location.find('/', start), location.size());
  bucket = location.substr(start, slash - start);
  key = location.substr(std::min(slash + 1, location.size()));
  if (bucket.empty() || bucket.starts_with('.') || percent_encode(bucket) != bucket) {
    throw Error::configuration({"an s3:// location has no valid bucket name",
                                "write it as s3://BUCKET/KEY, with no wildcard or credentials in the bucket's name"});
  }
}

HttpResponse send_to_s3(const S3Request& request) {
  const S3Address address(request.location);
  Account& account = aws_account();
  for (int corrections = 0, sendings = 0;; ++corrections) {
    const AwsSettings settings = account.settings_for(address.bucket);
    std::string url = bucket_url(settings, address.bucket) + '/' + percent_encode(address.key, "/");
    if (!request.query.empty()) url += '?' + encode_query(request.query);
    const auto send = [&] {
      HttpRequest http{request.method, url, request.headers, request.body, settings.ca_bundle};
      sign_for_s3(http, settings);
      return send_http(http);
    };
    HttpResponse response = with_retries(send, settings.attempts, is_transient);
    response.sendings = sendings += response.sendings;
    if (corrections == 2 || !account.learn(address.bucket, settings, response)) return response;
  }
}

void forget_aws_settings() { aws_account().forget_settings(); }

std::string s3_error_code(const HttpResponse& response) { return parse_xml(response.body).get("Error.Code", ""); }

Error s3_error(std::string_view action, const std::string& location, const HttpResponse& response) {
  std::string explanation = s3_error_code(response);
  if (!explanation.empty()) explanation += ": " + parse_xml(response.body).get("Error.Message", "");
  return Error::data(
      {fmt::format("cannot {} {}: {}", action, location, response.describe(explanation)), remedy_for(response)});
}

std::optional<S3Object> first_listed(const std::string& prefix) {
  S3Request request = listing_request(S3Address(prefix));
  request.query["max-keys"] = "1";
  const HttpResponse response = send_to_s3(request);
  if (is_transient(response)) throw s3_error("open", prefix, response);
  const Xml document = parse_xml(response.body);
  const auto item = document.get_child_optional("ListBucketResult.Contents");
  return response.ok() && item ? std::optional(listed_object(request, *item)) : std::nullopt;
}

std::vector<S3Object> list_s3(const std::string& prefix, S3Depth depth, std::string_view after) {
  const S3Address address(prefix);
  S3Request request = listing_request(address);
  if (depth == S3Depth::one_level) request.query["delimiter"] = "/";
  if (!after.empty()) request.query["start-after"] = address.key + std::string(after);

  std::vector<S3Object> objects;
  for (bool more = true; more;) {
    const HttpResponse response = send_to_s3(request);
    const Xml document = parse_xml(response.body);
    const auto page = document.get_child_optional("ListBucketResult");
    if (!response.ok() || !page) throw s3_error("list", prefix, response);
    for (const auto& [tag, item] : *page) {
      if (tag == "Contents") objects.push_back(listed_object(request, item));
      if (tag == "CommonPrefixes") objects.push_back({request.location + item.get("Prefix", "")});
    }
    more = page->get("IsTruncated", "") == "true";
    const std::string token = page->get("NextContinuationToken", "");
    if (more && (token.empty() || token == request.query["continuation-token"])) {
      throw Error::data({fmt::format("cannot list {}: the store gives no way to the next page", prefix),
                         "use a store that implements ListObjectsV2"});
    }
    request.query["continuation-token"] = token;
  }
  std::ranges::sort(objects, {}, &S3Object::location);
  return objects;
}

bool is_listing_forbidden(const std::string& prefix) {
  return s3_error_code(send_to_s3(listing_request(S3Address(prefix)))) == "AccessDenied";
}

}  // namespace distributary
