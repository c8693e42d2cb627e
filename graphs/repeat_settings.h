// What a pipeline's settings mean for inputs that have been loaded before.
#pragma once

#include "engine/base/options.h"
#include "engine/flow/job.h"

namespace distributary {

// Reads on_copy and on_edit.
void read_repeat_rules(Options& input, Job& job);
// Gives the job's rules their fingerprint. This reads the files that its stages do, such as a catalog.
void fingerprint_stages(const Setting& pipeline, Job& job);

}  // namespace distributary
