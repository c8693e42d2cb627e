#include "stages/postgres_output/names.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "engine/base/names.h"
#include "stages/postgres_output/connection.h"

namespace distributary::postgres {
namespace {

std::string own_table_name(const std::string& stream) {
  const std::string name = table_name(stream);
  return name.starts_with(own_prefix) ? table_name('_' + stream) : name;
}

}  // namespace

std::string Address::sql() const { return identifier(schema) + '.' + identifier(table); }

Address Naming::address_of(const std::string& stream) const {
  const size_t dash = schema_from_name ? stream.find('-') : std::string::npos;
  if (dash == std::string::npos || dash == 0 || dash + 1 == stream.size())
    return {fit(schema), fit(own_table_name(stream))};
  // A name may come from a record, which must not reach the server's own schemas.
  const std::string own_schema = table_name(stream.substr(0, dash));
  const bool is_system = own_schema.starts_with("pg_") || own_schema == "information_schema";
  return {fit(is_system ? table_name('_' + own_schema) : own_schema), fit(own_table_name(stream.substr(dash + 1)))};
}

std::string column_name(std::string name) {
  constexpr std::array<std::string_view, 6> system_columns{"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"};
  if (std::ranges::count(system_columns, name) != 0 || name.starts_with(own_prefix)) name.insert(0, "_");
  return shorten_to(longest_name, name);
}

}  // namespace distributary::postgres
