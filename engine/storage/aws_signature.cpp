#include "engine/storage/aws_signature.h"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <ctime>

#include "engine/base/unicode.h"

namespace distributary {
namespace {

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

std::string sha256_in_hex(std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(bytes_of(text), text.size(), reinterpret_cast<unsigned char*>(digest.data()));
  return to_hex(digest);
}

std::string hmac(std::string_view key, std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(text), text.size(),
       reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

}  // namespace

void sign_for_s3(HttpRequest& request, const AwsSettings& settings) {
  const std::string_view url = request.url;
  const size_t host = url.find("//") + 2;
  const size_t path = url.find('/', host);
  const size_t query = std::min(url.find('?', path), url.size());
  const std::string time = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
  const std::string day = time.substr(0, time.find('T'));
  const std::string body_hash = sha256_in_hex(request.body);

  request.headers["host"] = url.substr(host, path - host);
  request.headers["x-amz-date"] = time;
  request.headers["x-amz-content-sha256"] = body_hash;
  if (!settings.session_token.empty()) request.headers["x-amz-security-token"] = settings.session_token;
  std::string names;
  std::string lines;
  for (const auto& [name, value] : request.headers) {
    names += (names.empty() ? "" : ";") + name;
    lines += fmt::format("{}:{}\n", name, value);
  }
  const std::string canonical = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, url.substr(path, query - path),
                                            url.substr(std::min(query + 1, url.size())), lines, names, body_hash);
  const std::string scope = fmt::format("{}/{}/s3/aws4_request", day, settings.region);
  const std::string key =
      hmac(hmac(hmac(hmac("AWS4" + settings.secret_access_key, day), settings.region), "s3"), "aws4_request");
  const std::string signature =
      hmac(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, sha256_in_hex(canonical)));
  request.headers["authorization"] = fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                                                 settings.access_key_id, scope, names, to_hex(signature));
}

}  // namespace distributary
