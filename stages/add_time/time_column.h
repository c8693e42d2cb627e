// The column that add_time appends, and what happens to an old column of the same name.
#pragma once

#include <optional>
#include <string>
#include <unordered_set>

#include "engine/base/arena.h"
#include "engine/base/options.h"
#include "engine/stage/stage.h"
#include "engine/time/instant.h"

namespace distributary {

struct TimeColumn {
  explicit TimeColumn(Options& block);

  // The JSON for an instant, kept in `text`. Empty if the column cannot hold it.
  [[nodiscard]] std::string_view format(Instant instant, Arena& text) const;
  [[nodiscard]] std::string describe() const;

  std::string name;
  bool is_long;
  TimeUnit unit;
};

// Appends the column to the records of one schema.
class ColumnAppender {
 public:
  ColumnAppender(const TimeColumn& column, const Binding& binding);

  [[nodiscard]] const SchemaPtr& schema() const { return schema_; }

  // `json` is what TimeColumn::format gave, or empty for a null.
  void append(Record& record, std::string_view json) {
    const auto is_namesake = [this](const Field& field) { return may_be_namesake(field); };
    if (declared_rename_ || shared_.namesakes.has_met(fields_, is_namesake)) [[unlikely]]
      make_room(record);
    record.row.add_member() = json.empty() ? Cell::null(field_) : Cell::scalar(field_, kind_, json);
  }

 private:
  struct Rename {
    std::string name;
    FieldFinder finder;
  };

  struct Shared {
    std::unordered_set<const Field*> own;  // What the stage itself appends.
    FieldSentry namesakes;
  };

  [[nodiscard]] bool may_be_namesake(const Field& field) const;
  void make_room(Record& record);
  void move_aside(Row& row, Cell& member);

  FieldTable& fields_;
  Shared& shared_;
  Field* field_;
  Kind kind_;
  FieldFinder namesake_;
  std::unordered_set<std::string> declared_;
  std::optional<Rename> declared_rename_;
  SchemaPtr schema_;
};

}  // namespace distributary
