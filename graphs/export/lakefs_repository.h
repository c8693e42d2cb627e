// The calls of the lakeFS REST API that an export needs. The endpoint and the keys are lakectl's.
//
// Threads: any, at once.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "distributary/json.h"
#include "engine/storage/http.h"
#include "engine/storage/url.h"

namespace distributary {

class LakefsRepository {
 public:
  // Throws unless it exists.
  explicit LakefsRepository(std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& storage_namespace() const { return storage_namespace_; }
  // Nothing if there is no such branch, tag or commit.
  [[nodiscard]] std::optional<Json> find_commit(const std::string& ref) const;
  // The physical address of each object under `prefix`, by the rest of its path.
  [[nodiscard]] std::map<std::string, std::string> list(const std::string& commit, const std::string& prefix) const;
  [[nodiscard]] std::string read(const std::string& commit, const std::string& path) const;
  [[nodiscard]] bool differs(const std::string& commit, const std::string& other, const std::string& prefix) const;
  // As `lakefs://REPOSITORY/COMMIT/PATH`.
  [[nodiscard]] std::string place(const std::string& commit, const std::string& path) const;

 private:
  [[nodiscard]] HttpResponse get(const std::string& path, const Query& query = {}) const;

  std::string name_;
  std::string url_;
  std::string authorization_;
  std::string storage_namespace_;
};

}  // namespace distributary
