// The history's tables as they were when a run first asked. A plan rests on them, and each commit checks it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "engine/table/history/open_history.h"

namespace distributary {

class TableStates {
 public:
  struct State {
    Holdings holdings;
    std::optional<int64_t> waiting_version;
  };

  explicit TableStates(OpenHistory& history) : history_(history) {}

  // Many at once take less time than one by one.
  void look_up(const NumberSet& tables);
  // One that does not exist holds nothing.
  State& operator[](uint32_t table);

 private:
  OpenHistory& history_;
  std::map<uint32_t, State> states_;
};

}  // namespace distributary
