#include "engine/storage/http.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "distributary/error.h"
#include "engine/base/environment.h"
#include "engine/base/unicode.h"
#include "engine/json/strings.h"
#include "engine/storage/curl_library.h"

namespace distributary {
namespace {

constexpr long connect_seconds = 15;
constexpr long stall_seconds = 120;

// A libcurl handle, lent for one exchange. Its connections stay open while it is idle.
class Handle {
 public:
  Handle() {
    const std::lock_guard lock(pool().mutex);
    // After a fork the connections are the parent's, which even closing them would disturb.
    if (std::exchange(pool().process, getpid()) != getpid()) pool().idle.clear();
    if (pool().idle.empty()) {
      handle_ = curl_.easy_init();
      if (handle_ == nullptr) throw std::bad_alloc();
    } else {
      handle_ = pool().idle.back();
      pool().idle.pop_back();
    }
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    curl_.easy_reset(handle_);
    const std::lock_guard lock(pool().mutex);
    pool().idle.push_back(handle_);
  }

  template <class Value>
  void set(CURLoption option, Value value) {
    curl_.easy_setopt(handle_, option, value);
  }
  CURLcode perform(long& status) {
    const CURLcode code = curl_.easy_perform(handle_);
    if (code == CURLE_OK) curl_.easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &status);
    return code;
  }

 private:
  struct Pool {
    std::mutex mutex;
    std::vector<CURL*> idle;
    pid_t process = 0;
  };

  // Never destroyed: at exit, the TLS library may have shut down first.
  static Pool& pool() {
    static Pool& pool = *new Pool;
    return pool;
  }

  const CurlLibrary& curl_ = curl_library();
  CURL* handle_;
};

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' ' || byte == '\x7F'; }

auto header_list(const HttpHeaders& headers) {
  const CurlLibrary& curl = curl_library();
  // With no value these remove libcurl's own: a wait before the body, and a form's content type.
  std::unique_ptr<curl_slist, decltype(curl.slist_free_all)> list(curl.slist_append(nullptr, "expect:"),
                                                                  curl.slist_free_all);
  if (!headers.contains("content-type")) curl.slist_append(list.get(), "content-type:");
  for (const auto& [name, value] : headers) {
    if (std::ranges::any_of(value, is_control)) {
      throw Error::configuration({fmt::format("the value for the HTTP header {} has a control character", name),
                                  "check the credentials for a line break"});
    }
    curl.slist_append(list.get(), fmt::format("{}: {}", name, value).c_str());
  }
  return list;
}

size_t take_body(char* bytes, size_t /*one*/, size_t count, void* response) {
  try {
    static_cast<HttpResponse*>(response)->body.append(bytes, count);
    return count;
  } catch (const std::bad_alloc&) {
    return 0;  // An exception must not pass through C.
  }
}

size_t take_header(char* bytes, size_t /*one*/, size_t count, void* response) {
  const std::string_view line(bytes, count);
  if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    std::string_view value = line.substr(0, line.find_last_not_of(" \t\r\n") + 1).substr(colon + 1);
    value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
    static_cast<HttpResponse*>(response)->headers[to_lower(line.substr(0, colon))] = value;
  }
  return count;
}

int count_sending(void* sendings, char* /*server*/, char* /*client*/, int /*server_port*/, int /*client_port*/) {
  ++*static_cast<int*>(sendings);
  return CURL_PREREQFUNC_OK;
}

bool is_lasting(CURLcode code) {
  return code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_PEER_FAILED_VERIFICATION ||
         code == CURLE_SSL_CACERT_BADFILE;
}

}  // namespace

bool HttpResponse::is_transient() const {
  if (status == 0) return !failure_is_lasting;
  return status == 408 || status == 429 || (status >= 500 && status != 501);
}

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::string HttpResponse::describe(std::string_view explanation) const {
  if (status == 0) return failure;
  const std::string text = printable(explanation.substr(0, 500));
  return fmt::format("HTTP {}{}{}", status, text.empty() ? "" : ", ", text);
}

HttpResponse send_http(const HttpRequest& request) {
  HttpResponse response;
  if (!request.url.starts_with("http://") && !request.url.starts_with("https://")) {
    response.failure = "the endpoint does not start with http:// or https://";
    response.failure_is_lasting = true;
    return response;
  }
  const auto headers = header_list(request.headers);
  std::array<char, CURL_ERROR_SIZE> failure{};
  Handle handle;
  handle.set(CURLOPT_URL, request.url.c_str());
  handle.set(CURLOPT_PATH_AS_IS, 1L);
  handle.set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  handle.set(CURLOPT_HTTPHEADER, headers.get());
  handle.set(CURLOPT_USERAGENT, "distributary");
  if (request.method == "PUT" || request.method == "POST") {
    handle.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    handle.set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
  }
  const std::string certificates =
      request.trusted_certificates.empty() ? from_environment({"SSL_CERT_FILE"}) : request.trusted_certificates;
  if (!certificates.empty()) handle.set(CURLOPT_CAINFO, certificates.c_str());
  handle.set(CURLOPT_NOSIGNAL, 1L);
  handle.set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
  handle.set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  handle.set(CURLOPT_LOW_SPEED_TIME, stall_seconds);
  handle.set(CURLOPT_ERRORBUFFER, failure.data());
  handle.set(CURLOPT_WRITEFUNCTION, take_body);
  handle.set(CURLOPT_WRITEDATA, &response);
  handle.set(CURLOPT_HEADERFUNCTION, take_header);
  handle.set(CURLOPT_HEADERDATA, &response);
  // libcurl silently sends again when a kept connection dies, and the caller must know of each sending.
  handle.set(CURLOPT_PREREQDATA, &response.sendings);
  handle.set(CURLOPT_PREREQFUNCTION, count_sending);

  const CURLcode code = handle.perform(response.status);
  if (code == CURLE_WRITE_ERROR) throw std::bad_alloc();
  if (code != CURLE_OK) {
    response.failure = failure[0] != '\0' ? failure.data() : curl_library().easy_strerror(code);
    response.failure_is_lasting = is_lasting(code);
    response.body.clear();
  }
  return response;
}

std::string basic_authorization(const std::string& user, const std::string& password) {
  const std::string plain = user + ':' + password;
  std::string encoded(4 * ((plain.size() + 2) / 3), '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                  reinterpret_cast<const unsigned char*>(plain.data()), static_cast<int>(plain.size()));
  return "Basic " + encoded;
}

}  // namespace distributary
