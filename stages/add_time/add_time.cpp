#include "stages/add_time/add_time.h"

#include "stages/add_time/from_column.h"
#include "stages/add_time/from_value.h"

namespace distributary {

std::unique_ptr<Stage> make_add_time(Options& options) {
  Options& to_column = options.section("to_column");
  if (options.require("to_column", "{name: time}")) to_column.require("name", "time");
  const TimeColumn column(to_column);

  const auto wants_null = [](Options& block) { return block.index_in("on_invalid", {"fail", "null"}) == 1U; };
  const bool null_if_invalid = wants_null(options);
  const bool from_column = options.has("from_column");
  if (from_column == options.has("from_value")) {
    options.refuse({from_column ? "add_time has both from_column and from_value"
                                : "add_time has neither from_column nor from_value",
                    "give exactly one, as in from_column: {name: updated_at} or from_value: {mode: upload_time}",
                    options.place()});
    return nullptr;
  }
  if (!from_column) return make_time_from_value(column, options.section("from_value"));
  Options& block = options.section("from_column");
  return make_time_from_column(column, block, wants_null(block) || null_if_invalid);
}

}  // namespace distributary
