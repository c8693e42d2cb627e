// Values for columns of types that only the server knows, such as enums, arrays and domains. It is asked once for each
// different value, and answers in the form that COPY takes; so a value that it refuses fails no batch.
//
// Threads: one at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/base/arena.h"
#include "engine/json/row.h"
#include "stages/postgres_output/connection.h"

namespace distributary::postgres {

// A UUID in its usual spelling is too common to ask about.
[[nodiscard]] std::optional<std::string_view> uuid_bytes(const Cell& cell, Arena& scratch);

class OtherTypes {
 public:
  std::optional<std::string_view> convert(Connection& connection, const std::string& type, const Cell& cell,
                                          Arena& scratch);

 private:
  struct Type {
    uint32_t oid = 0;
    std::unordered_map<std::string, std::optional<std::string>> answers;
  };

  std::unordered_map<std::string, Type> types_;
  size_t bytes_remembered_ = 0;
};

}  // namespace distributary::postgres
