// libFuzzer's entry points. It ignores arguments that start with two dashes, so `--NAME` chooses the target.
#include <cstddef>
#include <cstdint>

#include "tests/fuzz/targets.h"

namespace {

void (*chosen)(std::string_view) = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer sets the names.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  distributary::fuzz::require(*count > 1, "usage: fuzz --TARGET [libFuzzer's arguments]");
  chosen = distributary::fuzz::targets.at(std::string((*arguments)[1]).substr(2));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  chosen({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
