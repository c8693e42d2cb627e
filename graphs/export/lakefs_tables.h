// The Delta tables of a lakeFS commit, as its `_lakefs_tables/*.yaml` describe them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "graphs/export/lakefs_repository.h"
#include "graphs/export/table_source.h"

namespace distributary {

struct TableDescriptor {
  std::string file;
  std::string name;
  std::string prefix;  // Ends in a slash, unless the table is the whole repository.
};

// `wanted` holds names of tables or of their descriptors' files; none means every Delta table.
[[nodiscard]] std::vector<TableDescriptor> read_descriptors(const LakefsRepository& repository,
                                                            const std::string& commit,
                                                            const std::vector<std::string>& wanted);

// `repository` must outlive it.
[[nodiscard]] std::unique_ptr<TableSource> open_lakefs_table(const LakefsRepository& repository, std::string commit,
                                                             std::string prefix);

// lakeFS spells a path on its own disk as `local:///PATH`; other addresses are locations as they are.
[[nodiscard]] std::string location_of_address(const std::string& address);

}  // namespace distributary
