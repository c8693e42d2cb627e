// One HTTP exchange, over a connection that is kept for the next. Redirects are not followed.
//
// Threads: any, at once.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace distributary {

// Names are in lower case.
using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method;
  std::string url;
  HttpHeaders headers = {};
  std::string_view body = {};
  std::string trusted_certificates = {};  // A file, in place of SSL_CERT_FILE or the system's.
};

struct HttpResponse {
  long status = 0;  // Zero if no whole reply came; then `failure` says why.
  HttpHeaders headers;
  std::string body;
  std::string failure;
  bool failure_is_lasting = false;  // As with a bad certificate.
  int sendings = 0;                 // Above one, an earlier sending may have taken effect unseen.

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  // Whether the same request may well succeed later.
  [[nodiscard]] bool is_transient() const;
  [[nodiscard]] std::string header(const std::string& name) const;
  // The status and the server's `explanation`, made fit for a message; or the failure.
  [[nodiscard]] std::string describe(std::string_view explanation) const;
};

[[nodiscard]] HttpResponse send_http(const HttpRequest& request);

// The value of an `authorization` header.
[[nodiscard]] std::string basic_authorization(const std::string& user, const std::string& password);

}  // namespace distributary
