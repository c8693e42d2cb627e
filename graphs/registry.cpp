#include "graphs/registry.h"

#include <array>

#include "stages/add_time/add_time.h"
#include "stages/flatten/flatten.h"
#include "stages/jsonl_output/jsonl_output.h"
#include "stages/map/map.h"
#include "stages/select/select.h"
#include "stages/singer_output/singer_output.h"
#include "stages/split/split.h"

namespace distributary {

std::span<const StageType> stage_types() {
  static constexpr std::array types{
      StageType{"select", make_select},   StageType{"map", make_map},           StageType{"split", make_split},
      StageType{"flatten", make_flatten}, StageType{"add_time", make_add_time},
  };
  return types;
}

std::span<const OutputType> output_types() {
  static constexpr std::array types{
      OutputType{"singer", make_singer_output},
      OutputType{"jsonl", make_jsonl_output},
  };
  return types;
}

}  // namespace distributary
