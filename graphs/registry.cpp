#include "graphs/registry.h"

#include <array>

#include "stages/add_time/add_time.h"
#include "stages/delta/delta_output.h"
#include "stages/flatten/flatten.h"
#include "stages/jsonl_output/jsonl_output.h"
#include "stages/manage_schema/manage_schema.h"
#include "stages/map/map.h"
#include "stages/parquet_output/parquet_output.h"
#include "stages/postgres_output/postgres_output.h"
#include "stages/select/select.h"
#include "stages/singer_output/singer_output.h"
#include "stages/split/split.h"

namespace distributary {

std::span<const StageType> stage_types() {
  static constexpr std::array types{
      StageType{"select", make_select},     StageType{"map", make_map},
      StageType{"split", make_split},       StageType{"flatten", make_flatten},
      StageType{"add_time", make_add_time}, StageType{"manage_schema", make_manage_schema},
  };
  return types;
}

std::span<const OutputType> output_types() {
  static constexpr std::array types{
      OutputType{"singer", make_singer_output},     OutputType{"jsonl", make_jsonl_output},
      OutputType{"postgres", make_postgres_output}, OutputType{"delta", make_delta_output},
      OutputType{"parquet", make_parquet_output},
  };
  return types;
}

}  // namespace distributary
