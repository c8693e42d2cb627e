// The JSON in which the processes of one spread run tell each other things. It is never stored.
#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

#include "distributary/json.h"
#include "distributary/run.h"
#include "engine/base/options.h"
#include "engine/base/present.h"
#include "engine/table/history/packing.h"
#include "engine/table/table.h"

namespace distributary {

[[nodiscard]] Json parse_wire(std::string_view text);

template <class Number = uint64_t>
[[nodiscard]] Number number_in(const Json& json) {
  Number number = 0;
  std::from_chars(json.text().data(), json.text().data() + json.text().size(), number);
  return number;
}

[[nodiscard]] inline bool flag_in(const Json& json) { return json.text() == "true"; }

[[nodiscard]] Json to_wire(const Table& table);
[[nodiscard]] Json to_wire(const Setting& setting);
[[nodiscard]] Json to_wire(const Summary& summary);
[[nodiscard]] Summary summary_from_wire(const Json& json);
[[nodiscard]] Table table_from_wire(const Json& json, bool names_ignore_case);
[[nodiscard]] Setting setting_from_wire(const Json& json);

// For what the same build has packed.
template <class Value>
[[nodiscard]] Value unpack_wire(std::string_view bytes) {
  return present(unpacked<Value>(bytes));
}

}  // namespace distributary
