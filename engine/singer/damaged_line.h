// Works out what is wrong with a line that cannot be read, and what it may have been.
//
// Messages give a column but never quote the line, which may hold data that the pipeline is there to remove.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/error.h"
#include "engine/json/scanner.h"
#include "engine/singer/message_reader.h"

namespace distributary {

// Set if this is how a file starts that is not lines of UTF-8 JSON at all.
[[nodiscard]] std::optional<Problem> explain_other_format(std::string_view line);
[[nodiscard]] Problem explain_encoding(std::string_view line);
// `line` starts at the value that was being read, which is `indent` bytes into the real line.
[[nodiscard]] Problem explain_syntax(std::string_view line, size_t indent, const Scanner::Fault& fault);

struct Suspicion {
  bool record = false;
  bool schema = false;
  bool anything = false;             // It starts like a message, and too little is left to say which.
  std::vector<std::string> streams;  // Every stream that it names.
};

// `type` is as much as could be read. The line may be one message cut off and joined to the next.
[[nodiscard]] Suspicion suspect(std::string_view line, MessageType type);

// The digits of the last `version` member in a line, or nothing.
[[nodiscard]] std::string version_in(std::string_view line);

}  // namespace distributary
