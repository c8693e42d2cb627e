// `distributary export`: publishes Delta tables as they are at one commit.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "distributary/error.h"
#include "distributary/json.h"

namespace distributary {

// The command's flags. Empty means not given.
struct ExportRequest {
  std::string table;
  std::string name;
  std::string storage_namespace;
  std::string ref;
  std::string commit;

  std::string lakefs;  // `REPOSITORY/REF`; or, only to prune, `REPOSITORY`.
  std::string event;
  std::vector<std::string> tables;
  bool changed_only = false;

  bool copy = false;
  std::string unity;
  bool allow_older = false;
  bool prune = false;
  std::vector<std::string> kept_refs;
};

struct ExportListener {
  std::function<void(const Json&)> report;  // Called for each table that is exported or pruned.
  std::function<void(const Problem&)> warn;
};

void run_export(const ExportRequest& request, const ExportListener& listener);

}  // namespace distributary
