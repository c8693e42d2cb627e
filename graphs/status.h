// `distributary status`: what a destination has had, and what a run would do with some inputs. It writes nothing.
#pragma once

#include <string>

#include "distributary/json.h"
#include "distributary/pipeline.h"

namespace distributary {

// Its form is in docs/commands.md. Throws unless the pipeline loads tables.
[[nodiscard]] Json status_of(const Pipeline& pipeline, const RunRequest& request);
[[nodiscard]] std::string status_as_text(const Json& status);

}  // namespace distributary
