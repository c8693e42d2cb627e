// flatten: lifts nested members into columns, so {"a":{"b":1}} becomes {"a__b":1}.
//
// Failure: declared properties that clash end the run; a clash within a record rejects it. Not so before manage_schema.
#pragma once

#include <cstddef>
#include <memory>
#include <set>
#include <string>

#include "engine/base/options.h"
#include "engine/stage/stage.h"

namespace distributary {

class FlattenStage : public Stage {
 public:
  // For when the pipeline has a manage_schema, which knows its flattens by their numbers.
  virtual void set_number(size_t number) = 0;
  // For when manage_schema follows, which settles clashes and has columns for JSON. Objects that would flatten to one
  // of `whole_columns` stay closed.
  virtual void feed_tables(std::set<std::string> whole_columns) = 0;
  // The column of a dotted path.
  [[nodiscard]] virtual std::string column_of(const std::string& path) const = 0;
};

[[nodiscard]] std::unique_ptr<Stage> make_flatten(Options& options);
// The one that manage_schema implies. It leaves alone the streams that another has taken.
[[nodiscard]] std::unique_ptr<Stage> make_snake_flatten();

}  // namespace distributary
