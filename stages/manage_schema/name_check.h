// Finds names in the settings that no column answers to, and the new columns that were probably meant.
//
// Threads: check() and note_schema() run on any worker, and leave the verdict to the emitter.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/stage/record.h"
#include "stages/manage_schema/stream_settings.h"

namespace distributary {

class NameCheck {
 public:
  NameCheck(const ManageSettings& settings, std::map<std::string, std::string> places)
      : settings_(settings), places_(std::move(places)) {}

  // For a table that has just changed. `flat_names` are those of the record's members, which may be null.
  void check(const Record& record, const StreamSettings& stream, const Table& table, uint32_t first_new,
             const std::vector<std::string>& flat_names) const;
  // For a SCHEMA, which can vouch for a name but stops nothing: the next one may declare it.
  void note_schema(const Record& record, const StreamSettings& stream, const Table& table, uint32_t first_new) const;
  // Once the input has ended.
  [[nodiscard]] std::vector<Problem> warnings() const;

 private:
  using Name = std::pair<std::string, std::string>;  // A setting, and a name in it.

  struct Findings {
    std::vector<Name> met;
    std::vector<Name> missed;
    std::vector<std::pair<Name, std::string>> look_alikes;
    std::vector<std::string> columns;
  };

  [[nodiscard]] Findings examine(const StreamSettings& stream, const Table& table, uint32_t first_new,
                                 const std::vector<std::string>& flat_names) const;
  void judge(const Findings& findings) const;

  const ManageSettings& settings_;
  std::map<std::string, std::string> places_;  // By setting.
  mutable std::set<Name> met_;
  mutable std::set<Name> missed_;
  mutable std::set<std::string> columns_;
};

}  // namespace distributary
