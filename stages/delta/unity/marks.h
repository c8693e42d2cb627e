// The names and properties by which what we registered is known again.
#pragma once

#include <optional>
#include <string>

#include "distributary/json.h"
#include "stages/delta/unity/publisher.h"

namespace distributary::delta {

// No two refs share a schema.
[[nodiscard]] std::string unity_schema_name(const std::string& ref);
// Names that differ only in case, or in `-` and `_`, give the same.
[[nodiscard]] std::string unity_table_name(const std::string& name);

// The properties of a new schema or table.
[[nodiscard]] Json make_marks(const UnityTarget& target, const std::optional<CommitOrder>& order = {});
// These take a schema or a table as the server describes it.
[[nodiscard]] bool is_owned(const Json& described, const UnityTarget& target);
[[nodiscard]] std::string marked_ref(const Json& described);
[[nodiscard]] bool is_older(const Json& table, const Json& other);

}  // namespace distributary::delta
