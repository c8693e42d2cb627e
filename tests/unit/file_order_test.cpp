#include "stages/archive/file_order.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <string>

namespace distributary {
namespace {

std::vector<std::string> in_reading_order(const std::vector<std::string>& paths) {
  std::vector<std::string> ordered;
  for (const size_t index : reading_order({paths.begin(), paths.end()}, [](const std::string&) { return false; }))
    ordered.push_back(paths[index]);
  return ordered;
}

TEST(FileOrder, DoesNotDependOnTheOrderOfTheListing) {
  const std::vector<std::string> pieces{"app", ".log", ".json", ".gz", ".",  "-",        "_",   "/",
                                        "0",   "1",    "2",     "10",  ".1", "20250304", "\xff"};
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::set<std::string> distinct;
    while (distinct.size() < 200) {
      std::string path = random() % 2 == 0 ? "app" : "";
      for (auto left = 1 + random() % 4; left > 0; --left) path += pieces[random() % pieces.size()];
      distinct.insert(path);
    }
    std::vector<std::string> paths(distinct.begin(), distinct.end());
    const std::vector<std::string> first = in_reading_order(paths);
    EXPECT_EQ(std::set(first.begin(), first.end()), distinct) << seed;
    std::ranges::shuffle(paths, random);
    EXPECT_EQ(in_reading_order(paths), first) << seed;
  }
}

TEST(FileOrder, NumbersOfAnyLengthSortByValue) {
  std::vector<std::string> paths;
  for (size_t zeros = 0; zeros < 600; ++zeros) {
    paths.push_back("part-1" + std::string(zeros, '0'));
    paths.push_back("part-009" + std::string(zeros, '9'));
  }
  EXPECT_EQ(in_reading_order({paths.rbegin(), paths.rend()}), paths);
}

}  // namespace
}  // namespace distributary
