// How streams and members become PostgreSQL's names.
#pragma once

#include <functional>
#include <string>

namespace distributary::postgres {

inline constexpr size_t longest_name = 63;
// All that we make for ourselves starts with this, and so no table or column of the user's does.
inline constexpr const char* own_prefix = "_distributary_";

struct Address {
  std::string schema;
  std::string table;

  [[nodiscard]] std::string sql() const;
};

struct Naming {
  std::string schema;
  bool schema_from_name;
  // Spells a name as the database's encoding can hold it.
  std::function<std::string(std::string)> fit = std::identity();

  [[nodiscard]] Address address_of(const std::string& stream) const;
};

[[nodiscard]] std::string column_name(std::string name);

}  // namespace distributary::postgres
