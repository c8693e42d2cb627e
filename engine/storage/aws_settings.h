// What the AWS environment variables, and else the shared credentials and config files, say. No server is asked.
#pragma once

#include <string>

namespace distributary {

struct AwsSettings {
  std::string access_key_id;
  std::string secret_access_key;
  std::string session_token;
  std::string region;
  std::string endpoint;  // Empty for AWS itself.
  std::string ca_bundle;
  int attempts = 0;
};

// Throws a configuration Error if there are no keys.
[[nodiscard]] AwsSettings read_aws_settings();

}  // namespace distributary
