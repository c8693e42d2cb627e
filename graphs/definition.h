// The inside of a Pipeline.
#pragma once

#include <string>
#include <vector>

#include "distributary/pipeline.h"
#include "engine/base/options.h"
#include "engine/flow/job.h"
#include "engine/io/file_claims.h"

namespace distributary {

// It is as visible as its declaration, but its members' types are not.
struct [[gnu::visibility("default")]] Pipeline::Definition {
  Setting settings;
  CustomStages custom = {};
  std::vector<std::string> files = {};  // That the settings came from.
};

// Keeps any output from replacing them.
void claim_settings_files(const Pipeline::Definition& definition, const Job& job, FileClaims& claims);

}  // namespace distributary
