// Where Unity Catalog is and how to prove who we are, from the DATABRICKS_* variables or a profile.
#pragma once

#include <chrono>
#include <string>

namespace distributary::delta {

class UnityCredentials {
 public:
  // Throws a configuration Error if no host is set.
  UnityCredentials();

  [[nodiscard]] const std::string& host() const { return host_; }
  // An access token, or a service principal's that is renewed before it ends. Empty if none is set up.
  const std::string& token();
  // Makes token() read the secrets again, as they may have been rotated.
  void forget_token() { renew_at_ = Clock::time_point::min(); }

 private:
  using Clock = std::chrono::steady_clock;

  void exchange(const std::string& client_id, const std::string& secret);

  std::string host_;
  std::string token_;
  Clock::time_point renew_at_ = Clock::time_point::min();
};

}  // namespace distributary::delta
