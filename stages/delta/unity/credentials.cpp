#include "stages/delta/unity/credentials.h"

#include <fmt/core.h>

#include <algorithm>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/base/environment.h"
#include "engine/io/file.h"
#include "engine/io/profile_file.h"
#include "engine/storage/retry.h"
#include "engine/storage/url.h"

namespace distributary::delta {
namespace {

Profile read_databricks_profile() {
  const std::string path = from_environment({"DATABRICKS_CONFIG_FILE"});
  const std::string name = from_environment({"DATABRICKS_CONFIG_PROFILE"});
  return read_profile(path.empty() ? from_environment({"HOME"}) + "/.databrickscfg" : path,
                      name.empty() ? "DEFAULT" : name);
}

std::string as_endpoint(const std::string& host) {
  return without_final_slashes(host.empty() || is_url(host) ? host : "https://" + host);
}

std::string read_secret(const char* variable, const char* file_variable) {
  const std::string path = from_environment({file_variable});
  if (path.empty()) return from_environment({variable});
  std::string secret = read_settings_text(path, size_t{1} << 20);
  secret.erase(secret.find_last_not_of(" \t\r\n") + 1);
  return secret;
}

}  // namespace

UnityCredentials::UnityCredentials() : host_(as_endpoint(from_environment({"DATABRICKS_HOST"}))) {
  if (host_.empty()) host_ = as_endpoint(read_databricks_profile()["host"]);
  if (host_.empty()) {
    throw Error::configuration({"the address of Unity Catalog is not set",
                                "set DATABRICKS_HOST to the URL of the workspace, or of an open-source server"});
  }
}

const std::string& UnityCredentials::token() {
  if (Clock::now() < renew_at_) return token_;
  token_ = read_secret("DATABRICKS_TOKEN", "DATABRICKS_TOKEN_FILE");
  std::string client_id = from_environment({"DATABRICKS_CLIENT_ID"});
  std::string secret = read_secret("DATABRICKS_CLIENT_SECRET", "DATABRICKS_CLIENT_SECRET_FILE");
  if (token_.empty() && secret.empty()) {
    // The secrets of one workspace are not sent to another.
    if (Profile profile = read_databricks_profile(); profile["host"].empty() || as_endpoint(profile["host"]) == host_) {
      if (client_id.empty()) {
        client_id = profile["client_id"];
        token_ = profile["token"];
      }
      secret = profile["client_secret"];
    }
  }
  if (client_id.empty() != secret.empty()) {
    throw Error::configuration(
        {"a service principal needs both its id and its secret",
         "set DATABRICKS_CLIENT_ID, and DATABRICKS_CLIENT_SECRET or DATABRICKS_CLIENT_SECRET_FILE"});
  }
  if (client_id.empty()) {
    renew_at_ = Clock::time_point::max();
  } else {
    exchange(client_id, secret);
  }
  return token_;
}

void UnityCredentials::exchange(const std::string& client_id, const std::string& secret) {
  const HttpRequest request{"POST",
                            host_ + "/oidc/v1/token",
                            {{"authorization", basic_authorization(client_id, secret)},
                             {"content-type", "application/x-www-form-urlencoded"}},
                            "grant_type=client_credentials&scope=all-apis"};
  const HttpResponse response = with_retries([&] { return send_http(request); });
  const Json reply = Json::parse(response.body).value_or(Json());
  if (!response.ok() || !reply["access_token"].is(Kind::string)) {
    throw Error::data({fmt::format("cannot sign in as the service principal {}: {}", client_id,
                                   response.describe(reply["error"].is(Kind::string) ? reply["error"].text() : "")),
                       "check DATABRICKS_HOST, and that the secret is this principal's and has not expired"});
  }
  token_ = reply["access_token"].text();
  constexpr int64_t day = 86'400;
  const std::chrono::milliseconds life =
      std::chrono::seconds(std::clamp<int64_t>(reply["expires_in"].to_integer().value_or(day), 0, day));
  renew_at_ = Clock::now() + life - std::min<std::chrono::milliseconds>(life / 2, std::chrono::minutes(1));
}

}  // namespace distributary::delta
