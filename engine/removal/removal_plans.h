// What one worker has worked out about one stage's removals.
//
// Each Field is compared with the removals once, when the worker first meets it. If one may concern it, it is marked
// `is_watched`, and so are the Fields around it. A record then costs a look at that flag for each top-level member.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "engine/json/field.h"
#include "engine/json/scanner.h"
#include "engine/removal/member_filter.h"
#include "engine/removal/removals.h"
#include "engine/stage/sink.h"

namespace distributary {

class RemovalPlans {
 public:
  RemovalPlans(Removals& the_removals, FieldTable& the_fields, Sink& the_sink)
      : removals(the_removals), fields(the_fields), sink(the_sink) {}

  Removals& removals;
  FieldTable& fields;
  Sink& sink;

  // Call it before a row is searched.
  void watch_new_fields() {
    if (looked_at_ != fields.size()) [[unlikely]]
      watch_the_rest();
  }
  [[nodiscard]] bool watches_any() const { return watches_any_; }
  // From now on, members that only this removal concerns are watched too.
  void also_watch(const Removal& removal);

  // `leaves_as` is the stream's name after the stage.
  MemberFilter& filter(RemovalChoice choice, const Schema& input, const std::string& leaves_as);
  const SchemaPtr& pruned(const MemberFilter& filter, const SchemaPtr& schema);
  // Makes `row` the JSON that a string holds, kept in `json`. Returns whether it is JSON.
  bool open_text(const Cell& text, Buffer& json, Row& row);

 private:
  [[gnu::noinline]] void watch_the_rest();
  [[nodiscard]] bool must_watch(const Field& field) const;

  std::unordered_set<uint64_t> unwatched_shapes_;  // Objects keyed by ids make endless Fields, of few shapes.
  size_t looked_at_ = 0;
  bool watches_any_ = false;
  // A scanner needs Fields that no other one fills.
  Scanner scanner_{fields};
  Field* text_root_ = fields.add_root();
  std::vector<const Removal*> also_watched_;
  std::map<std::pair<uint64_t, uint64_t>, MemberFilter> filters_;  // By the choice and the schema.
  std::map<std::pair<const MemberFilter*, uint64_t>, SchemaPtr> pruned_;
};

}  // namespace distributary
