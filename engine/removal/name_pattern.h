// How closely a member's path fits a name that the user wrote.
//
// Threads: all of it is immutable.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/json/path.h"

namespace distributary {

// The ways in which the stages before and after a removal turn a path into one name.
struct FlatNamings {
  struct Naming {
    std::function<std::string(const Path&)> column_of;  // Gives an empty name for a path that it has none for.
    std::string separator;                              // Empty if the name is not joined from the path's parts.
  };

  std::vector<Naming> earlier;
  std::vector<Naming> later;
  bool may_arrive_flat = false;  // A tap may have flattened the input.
};

inline bool is_element(const Field& field) { return field.parent != nullptr && field.parent->items == &field; }
// The path of a Field, to which arrays add nothing.
[[nodiscard]] Path member_path(const Field& field);
// What the spellings of a path share, but not its flat name. A `.` or `__` within a name counts as a step.
[[nodiscard]] std::string nesting_key(const Path& path);

// A member's path in the forms that patterns are compared with.
struct SpelledPath {
  // `origin` is where an earlier flatten found the member, if that is known.
  SpelledPath(const Path& path, const FlatNamings& namings, const Path& origin = {});
  SpelledPath(const Field& field, const FlatNamings& namings);

  std::string text;                  // Dotted.
  Path parts;                        // As they were before any flatten.
  std::vector<std::string> keys;     // The spelling_key of each part.
  std::string flat_key;              // That of all the parts as one name.
  std::vector<std::string> columns;  // What later stages call it.
  std::vector<SpelledPath> opened;   // The objects around it that a flatten has opened, and its path before a tap's.
};

enum class Likeness : uint8_t { none, look_alike, other_spelling, exact };

class NamePattern {
 public:
  NamePattern(const Path& path, bool may_be_glob, const FlatNamings& namings);

  [[nodiscard]] Likeness compare(const SpelledPath& member) const;
  // Whether it spells out the way into `parent`.
  [[nodiscard]] bool leads_into(const SpelledPath& parent) const;

  [[nodiscard]] bool is_glob() const { return !globs_.empty(); }
  [[nodiscard]] const SpelledPath& name() const { return name_; }

 private:
  [[nodiscard]] Likeness compare_name(const SpelledPath& member) const;
  [[nodiscard]] Likeness compare_glob(const SpelledPath& member) const;
  [[nodiscard]] bool matches_in_words(const std::string& words) const;
  [[nodiscard]] bool is_mistyped_glob_for(const std::string& words) const;
  [[nodiscard]] bool is_at_another_depth(const SpelledPath& member) const;

  std::string written_;
  SpelledPath name_;
  std::string flat_column_;         // What an earlier flatten has made of the name.
  std::string lead_;                // The spelling_key of what comes before any wildcard.
  std::vector<std::string> globs_;  // In lower-case words.
};

}  // namespace distributary
