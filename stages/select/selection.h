// What a catalog and a list of patterns have in common: they say which streams and members stay.
//
// Threads: all of it is immutable, but for the audit of its removals.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "distributary/error.h"
#include "engine/base/unicode.h"
#include "engine/json/path.h"
#include "engine/removal/removals.h"
#include "engine/schema/outline.h"
#include "engine/schema/schema.h"

namespace distributary {

// Settings and archives may encode the accents of one name in different ways.
[[nodiscard]] inline std::string comparable(const Path& path) { return to_nfc(dotted(path)); }

// A member of a stream's records, or with an empty path the record itself. Arrays add nothing to a path.
struct Member {
  Path path;
  const Outline* declared = nullptr;  // Null unless the SCHEMA in force declares it.
  bool has_declared_siblings = false;
  size_t array_depth = 0;  // How much of the path leads to the innermost array that it is in.

  [[nodiscard]] Member child(std::string_view name, bool in_elements) const {
    Member child{path, declared == nullptr ? nullptr : declared->member(name),
                 declared != nullptr && !declared->members().empty(), in_elements ? path.size() : array_depth};
    child.path.emplace_back(name);
    return child;
  }
};

// The choice among the members of one stream, under one SCHEMA.
class MemberRules {
 public:
  virtual ~MemberRules() = default;

  // Whether it stays, given that its parent does.
  [[nodiscard]] virtual bool keeps(const Member& member) const = 0;
  // Whether an undeclared member may have to go, at any depth below `path`. It errs towards yes.
  [[nodiscard]] virtual bool may_drop_undeclared_within(const Path& path) const = 0;
  // What the user has excluded by name. keeps() need not know of it.
  [[nodiscard]] virtual RemovalChoice removals() const = 0;
  // Where the result is not what the user is likely to have meant.
  [[nodiscard]] virtual std::vector<Problem> warnings() const = 0;
};

// Something that the settings name, and that the archive must therefore have.
struct Demand {
  enum class Strength {
    firm,
    sometime,       // A property that is known to be missing from some of the stream's SCHEMAs.
    unless_absent,  // A stream that is not wanted anyway, so only a misspelling matters.
  };

  std::string stream;
  std::optional<std::string> property;  // Dotted.
  std::string by;                       // As in `the pattern "a.b"`.
  std::string place;
  Strength strength = Strength::firm;
};

class Selection {
 public:
  explicit Selection(RemovalAudit::HowToKeep how_to_keep) : removals(std::move(how_to_keep)) {}
  virtual ~Selection() = default;

  [[nodiscard]] virtual std::string describe() const = 0;
  // The name that a stream leaves under, or nothing if it is not selected.
  [[nodiscard]] virtual std::optional<std::string> name_of(const std::string& stream) const = 0;
  // For a selected stream. The rules must not outlive the selection.
  [[nodiscard]] virtual std::unique_ptr<MemberRules> rules_for(const std::string& stream,
                                                               const Schema& schema) const = 0;
  [[nodiscard]] virtual std::vector<Demand> demands() const = 0;
  // Whether the settings select the stream by name, and so tell it apart from the one that `removal` is for.
  [[nodiscard]] virtual bool tells_apart(const std::string& stream, const Removal& removal) const = 0;

  Removals removals;
};

}  // namespace distributary
