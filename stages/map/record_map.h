// One map entry's work on records: its filter, and the row that it builds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/json/field_map.h"
#include "engine/json/moved_fields.h"
#include "engine/json/scanner.h"
#include "engine/removal/remover.h"
#include "engine/stage/stage.h"
#include "stages/map/expression/expression.h"
#include "stages/map/stream_maps.h"

namespace distributary {

class RecordMap {
 public:
  // `scope` lacks only what the entry decides. Throws for an expression that is not supported.
  RecordMap(const MapEntry& entry, python::Scope scope, const Binding& binding, const std::vector<std::string>& keys);

  // Leaves `record` as it is. If the entry edits records and this one passes, the result is in `out`.
  // `remover` is null unless the entry has removals.
  Outcome apply(Record& record, const std::string& stream, Remover* remover, Row& out);

 private:
  static constexpr size_t unlisted = SIZE_MAX;

  struct Column {
    const Assignment* assignment;
    Field* field;
    python::Expression expression;
    std::optional<FieldFinder> copied_member = {};  // For an expression that is only a member's name.
    const Cell* cell = nullptr;                     // The current record's result: this, or else `value`.
    python::Value value = {};
    bool placed = false;
  };

  struct Member {
    Field* field;  // Our own twin of it, so that later steps remember their plans without disturbing ours.
    size_t column;
  };

  void evaluate(python::Frame& frame);
  void build(Record& record, Row& out);
  const Member& plan_for(Field* field);
  void add_mutated_members(Record& record, Row& out);
  void add_member(const Cell& cell, Record& record, Row& out);
  void add_column(Column& column, Record& record, Row& out);
  void add_value(python::Value value, Field* field, Record& record, Row& out);
  void sift_from(size_t first, Record& record, Row& out);

  const MapEntry& entry_;
  python::Scope scope_;
  FieldTable& fields_;
  Field* root_;
  MovedFields moved_{fields_};  // For members that a flatten has moved, whose first paths later stages ask for.
  std::optional<python::Expression> filter_;
  std::vector<Column> columns_;
  std::vector<std::pair<std::string, FieldFinder>> keys_;
  FieldMap<Member> members_;
  Scanner scanner_;
  python::Value members_before_;  // If the map mutates: the record's members as the assignments found them.
  const Column* at_work_ = nullptr;
  Remover* remover_ = nullptr;  // For the current record.
  std::string json_;
};

}  // namespace distributary
