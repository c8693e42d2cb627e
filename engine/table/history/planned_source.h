// A source that carries out a plan.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/stage/source.h"
#include "engine/table/history/plan.h"

namespace distributary {

using NextStep = std::function<std::optional<PlanStep>()>;

// The steps are of the files of `archive`. The files of its BATCH messages get plans of their own.
[[nodiscard]] std::unique_ptr<Source> planned_source(std::shared_ptr<const Source> archive, NextStep next_step,
                                                     Planning& planning);

}  // namespace distributary
