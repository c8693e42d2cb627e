// The REST API that Databricks and the open-source server share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/storage/http.h"
#include "engine/storage/url.h"
#include "stages/delta/unity/credentials.h"

namespace distributary::delta {

struct UnityReply {
  HttpResponse response;
  Json body;

  [[nodiscard]] bool ok() const { return response.ok(); }
  // The servers differ in status, and in all but the end of the error's code.
  [[nodiscard]] bool is_missing() const;
  [[nodiscard]] bool already_exists() const;
  // `action` is as in "create the table a.b.c".
  [[nodiscard]] Problem problem(std::string_view action) const;
  // Throws the problem unless ok().
  void require(std::string_view action) const;
};

// `kind` is "catalogs", "schemas" or "tables".
class UnityClient {
 public:
  UnityReply get(const std::string& kind, const std::string& full_name);
  UnityReply create(const std::string& kind, const Json& definition);
  UnityReply drop(const std::string& kind, const std::string& full_name);
  // The reply's body is an array of the items of every page.
  UnityReply list(const std::string& kind, Query query);

 private:
  UnityReply call(const std::string& method, const std::string& path, const std::string& body = {});

  UnityCredentials credentials_;
};

}  // namespace distributary::delta
