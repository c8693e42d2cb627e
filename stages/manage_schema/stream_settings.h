// What the settings and a flattened stream's SCHEMA together ask of its table.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/schema/schema.h"
#include "stages/manage_schema/flat_member.h"

namespace distributary {

struct StreamSettings {
  struct Declared {
    FlatMember member;
    std::optional<ColumnType> type;  // Unset if it allows only null.
  };

  // A name in a setting, which may be misspelt.
  struct Mention {
    const char* setting;
    NamedMember named;
    std::string flat_name;
    std::string usual_name;  // Of its column, were there no column_names.
  };

  StreamSettings(const Schema& schema, const ManageSettings& settings);

  // For a member that a stage has made after the flatten.
  [[nodiscard]] std::string path_of_flat(const std::string& name) const;

  std::vector<Declared> declared;
  std::unordered_map<std::string, ColumnType::Base> declared_bases;  // By path.
  std::vector<NamedMember> key;                                      // primary_key, or else the stream's.
  std::optional<NamedMember> timestamp;
  std::string usual_timestamp_column;
  std::vector<std::pair<NamedMember, ColumnType>> types;
  std::vector<Mention> mentions;

 private:
  std::unordered_map<std::string, std::string> declared_paths_;  // By flat name.
};

}  // namespace distributary
