// A Delta table to export, wherever it is kept.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace distributary {

struct SourceFile {
  std::string uri;   // Where its bytes are.
  std::string path;  // From the table's root, not encoded. Empty if it lies outside.
};

class TableSource {
 public:
  virtual ~TableSource() = default;

  // What messages call the table.
  [[nodiscard]] virtual std::string place() const = 0;
  [[nodiscard]] virtual std::vector<std::string> log_names() = 0;
  // Takes a URI as the log has it, relative or absolute. Nothing if the file is known to be gone.
  [[nodiscard]] virtual std::optional<SourceFile> find(const std::string& uri) = 0;
  // `path` is as SourceFile's. Any threads may call this at once.
  [[nodiscard]] virtual std::string read(const std::string& path) const = 0;
};

// `location` is a folder, local or in S3.
[[nodiscard]] std::unique_ptr<TableSource> open_stored_table(const std::string& location);

// Throws if there is no such file.
[[nodiscard]] std::string read_stored(const std::string& location);

}  // namespace distributary
