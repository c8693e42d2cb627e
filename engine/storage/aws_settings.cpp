#include "engine/storage/aws_settings.h"

#include <fmt/core.h>

#include <charconv>

#include "distributary/error.h"
#include "engine/base/environment.h"
#include "engine/io/profile_file.h"
#include "engine/storage/retry.h"
#include "engine/storage/url.h"

namespace distributary {
namespace {

Profile read_aws_profile(const std::string& name) {
  const auto path = [](const char* variable, const char* file) {
    const std::string named = from_environment({variable});
    return named.empty() ? from_environment({"HOME"}) + "/.aws/" + file : named;
  };
  Profile profile = read_profile(path("AWS_SHARED_CREDENTIALS_FILE", "credentials"), name);
  profile.merge(read_profile(path("AWS_CONFIG_FILE", "config"), "profile " + name));
  if (name == "default") profile.merge(read_profile(path("AWS_CONFIG_FILE", "config"), name));
  return profile;
}

}  // namespace

AwsSettings read_aws_settings() {
  std::string name = from_environment({"AWS_PROFILE", "AWS_DEFAULT_PROFILE"});
  if (name.empty()) name = "default";
  Profile profile = read_aws_profile(name);
  const auto setting = [&](std::initializer_list<const char*> variables, const char* key) {
    const std::string value = from_environment(variables);
    return value.empty() ? profile[key] : value;
  };

  AwsSettings settings;
  settings.access_key_id = from_environment({"AWS_ACCESS_KEY_ID"});
  if (!settings.access_key_id.empty()) {
    settings.secret_access_key = from_environment({"AWS_SECRET_ACCESS_KEY"});
    settings.session_token = from_environment({"AWS_SESSION_TOKEN"});
  } else if (!profile.contains("role_arn")) {  // Its keys, if any, are those of someone else than the role.
    settings.access_key_id = profile["aws_access_key_id"];
    settings.secret_access_key = profile["aws_secret_access_key"];
    settings.session_token = profile["aws_session_token"];
  }
  if (settings.access_key_id.empty() || settings.secret_access_key.empty()) {
    throw Error::configuration(
        {fmt::format("there are no keys for S3 in the environment or in the AWS profile \"{}\"", name),
         "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; for a role or single sign-on, run "
         "eval \"$(aws configure export-credentials --format env)\""});
  }
  settings.region = setting({"AWS_REGION", "AWS_DEFAULT_REGION"}, "region");
  if (settings.region.empty()) settings.region = "us-east-1";
  settings.endpoint = without_final_slashes(setting({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, "endpoint_url"));
  if (settings.endpoint.empty() && profile.contains("services")) {
    throw Error::configuration({fmt::format("the AWS profile \"{}\" has a services section, which is not read", name),
                                "set AWS_ENDPOINT_URL_S3 to the endpoint of S3"});
  }
  settings.ca_bundle = setting({"AWS_CA_BUNDLE"}, "ca_bundle");
  const std::string attempts = setting({"AWS_MAX_ATTEMPTS"}, "max_attempts");
  settings.attempts = default_http_attempts;
  std::from_chars(attempts.data(), attempts.data() + attempts.size(), settings.attempts);
  return settings;
}

}  // namespace distributary
