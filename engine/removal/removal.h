// Something that a stage's settings say must not reach the output.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/json/path.h"
#include "engine/removal/name_pattern.h"

namespace distributary {

struct Removal {
  enum class Target : uint8_t {
    member,
    stream,
    value,  // The stage overwrites the member, as a mask does. Only a mistake in the stream's name is looked for.
  };

  Target target;
  std::string stream;  // A glob.
  Path member;
  std::string by;  // As in `the pattern "!a.b"`.
  std::string place;
  bool may_be_glob = false;
  bool is_trusted = false;       // It is known to be spelt right, so nothing counts as its look-alike.
  bool warns_if_unused = true;   // Unless it is trusted.
  bool is_from_catalog = false;  // Its stage then takes out the member that has the very name, and lists its streams.
  bool may_lack_stream = false;  // What was read as its stream may be the start of a member's path.

  // Set by Removals::surround().
  std::optional<NamePattern> stream_pattern = {};
  std::optional<NamePattern> member_pattern = {};
  const Removal* as_path = nullptr;  // What was meant if it does lack its stream.
};

}  // namespace distributary
