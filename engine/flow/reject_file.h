// The file of bad lines: one JSON object each, with `file`, `line`, `reason` and `text`.
//
// It is written as the run goes, ahead of the output, so no STATE gets past a line that is not yet kept here. It holds
// lines as they came, with whatever the pipeline would have removed, so only its owner may read it.
#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "engine/io/file.h"
#include "engine/stage/chunk.h"

namespace distributary {

class RejectFile {
 public:
  // Lines from an earlier run may be the only copy, so that file is kept as PATH.1, PATH.2 and so on.
  explicit RejectFile(const std::string& path);

  [[nodiscard]] static std::string lines_for(const Chunk& chunk);
  void write(std::string_view lines);
  // Makes all that it has been given survive a power cut.
  void sync();

 private:
  std::mutex mutex_;  // A table output adds the rows that its destination refuses.
  File file_;
  bool is_named_ = false;
  bool is_synced_ = true;
};

}  // namespace distributary
