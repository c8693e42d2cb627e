// Removes the unselected members from one stream's schema and records, and looks out for sought ones on the way.
//
// Threads: it belongs to one worker.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/json/field_map.h"
#include "engine/stage/record.h"
#include "stages/select/audit.h"
#include "stages/select/selection.h"

namespace distributary {

class Pruner {
 public:
  // `declared` is the outline of `schema`. It and `sought`, which may be null, must outlive the pruner.
  Pruner(std::unique_ptr<MemberRules> rules, const SchemaPtr& schema, const Outline& declared, SoughtStream* sought);

  [[nodiscard]] const SchemaPtr& schema() const { return schema_; }
  // Whether records may pass unseen, as those of a BATCH do.
  [[nodiscard]] bool can_be_skipped() const { return can_be_skipped_; }
  [[nodiscard]] bool has_work() const { return root_ != nullptr; }

  void prune(Record& record) {
    if (root_) record.row.end_at(compact(record.row.begin(), record.row.begin(), *root_, record));
  }

 private:
  struct Scope;

  // What becomes of the values of one Field.
  struct Plan {
    bool keep = true;
    std::unique_ptr<Scope> inside = nullptr;  // Null when there is nothing to do within them.
    SoughtProperty* sought = nullptr;
    uint64_t reported_in_epoch = 0;
  };

  // The objects or arrays at one path.
  struct Scope {
    Scope(Member its_owner, bool is_in_array) : owner(std::move(its_owner)), in_array(is_in_array) {}

    Member owner;
    bool in_array;
    FieldMap<Plan> plans;
  };

  void find_dropped(const Member& parent, std::vector<Path>& dropped) const;
  [[nodiscard]] bool has_work_within(const Path& path) const;
  [[nodiscard]] Plan make_plan(const Scope& scope, Kind container, const Field& field) const;
  // Moves what stays of the container at `in` to `out`, which is not after it. Returns the end of that.
  Cell* compact(const Cell* in, Cell* out, Scope& scope, Record& record);

  std::unique_ptr<MemberRules> rules_;
  SoughtStream* sought_;
  SchemaPtr schema_;
  std::set<std::string> paths_to_visit_;  // Dotted: those dropped from the schema, and those sought in records.
  std::unique_ptr<Scope> root_;
  bool can_be_skipped_ = false;
};

}  // namespace distributary
