#pragma once

#include "engine/base/options.h"
#include "engine/flow/job.h"

namespace distributary {

// Adds the manage_schema that a table output implies and the flatten that manage_schema implies, and introduces them
// to each other and to the output. Call it once the job has its sink and the user's stages.
void complete_table_stages(Options& root, Job& job);

}  // namespace distributary
