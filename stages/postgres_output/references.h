// The order that foreign keys ask for among tables.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "stages/postgres_output/connection.h"
#include "stages/postgres_output/names.h"

namespace distributary::postgres {

[[nodiscard]] bool has_foreign_keys(Connection& connection);
// The places of those of `tables` that refer to another of them, or that one refers to: parents first.
[[nodiscard]] std::vector<size_t> parents_first(Connection& connection, std::span<const Address> tables);

}  // namespace distributary::postgres
