// Every stage and output that a pipeline file can name.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "engine/base/options.h"
#include "engine/stage/sink.h"
#include "engine/stage/stage.h"

namespace distributary {

// A factory reports mistakes through `options`, and may then return null.
struct StageType {
  std::string_view name;
  std::unique_ptr<Stage> (*make)(Options& options);
};

struct OutputType {
  std::string_view name;
  std::unique_ptr<Sink> (*make)(Options& options, const OutputRequest& request);
};

[[nodiscard]] std::span<const StageType> stage_types();
// The first is the default.
[[nodiscard]] std::span<const OutputType> output_types();

}  // namespace distributary
