// What a run's settings say about inputs that have been loaded before.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace distributary {

enum class OnRepeat : uint8_t { load, skip };
inline const std::vector<std::string> on_repeat_names{"load", "skip"};

struct LoadRules {
  std::optional<OnRepeat> on_copy;  // Where one is unset, the run stops.
  std::optional<OnRepeat> on_edit;
  uint64_t stages = 1;     // The fingerprint of all the settings that turn text into rows. Never zero.
  bool names_key = false;  // They give some stream a key.
  bool appends = false;    // So keys count for nothing.
  bool replaces = false;
  bool reloads = false;
  std::optional<std::string> load_id;

  [[nodiscard]] bool takes_all() const { return replaces || reloads; }
};

}  // namespace distributary
