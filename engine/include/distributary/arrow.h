// Rows in Arrow's memory layout, handed over through the Arrow C stream interface.
#pragma once

#include <cstdint>

struct ArrowArrayStream;

#pragma GCC visibility push(default)
namespace distributary {

// Threads: any. It never changes.
class ArrowTable {
 public:
  virtual ~ArrowTable() = default;

  [[nodiscard]] virtual uint64_t rows() const = 0;
  // Fills in a stream for the caller to release. It copies nothing, and may outlive this table.
  virtual void export_stream(ArrowArrayStream* stream) const = 0;
};

}  // namespace distributary
#pragma GCC visibility pop
