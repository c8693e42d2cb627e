// Replays tests/fuzz/cases: a sample for each fuzz target, and every input that has found a fault.
#include <gtest/gtest.h>

#include <filesystem>

#include "tests/fuzz/targets.h"
#include "tests/unit/files.h"

namespace distributary::testing {
namespace {

TEST(FuzzCases, PassTheirTargets) {
  for (const auto& [name, target] : fuzz::targets) {
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(TESTS_FOLDER "/fuzz/cases/" + name))
      EXPECT_NO_THROW(target(read_file(file))) << file;
  }
}

}  // namespace
}  // namespace distributary::testing
