#include <gtest/gtest.h>

#include <array>
#include <map>
#include <random>
#include <set>

#include "engine/table/history/history_log.h"
#include "engine/table/history/packing.h"
#include "engine/table/history/places.h"
#include "engine/table/history/table_mark.h"

namespace distributary {
namespace {

class HistoryInMemory final : public HistoryStore {
 public:
  HistoryInMemory(std::map<uint64_t, std::string>& blobs, size_t& reads) : blobs_(blobs), reads_(reads) {}

  [[nodiscard]] std::string where() const override { return "memory"; }
  [[nodiscard]] std::optional<std::string> get(uint64_t number) override {
    ++reads_;
    return blobs_.contains(number) ? std::optional(blobs_[number]) : std::nullopt;
  }
  [[nodiscard]] bool put_if_absent(uint64_t number, std::string_view bytes) override {
    return blobs_.emplace(number, bytes).second;
  }

 private:
  std::map<uint64_t, std::string>& blobs_;
  size_t& reads_;
};

TEST(HistoryLog, TwoWritersTakeTurnsAndAReaderNeedsFewBlobs) {
  std::map<uint64_t, std::string> blobs;
  size_t reads = 0;
  const auto open = [&] { return HistoryLog(std::make_unique<HistoryInMemory>(blobs, reads)); };
  std::array writers{open(), open()};
  std::mt19937 random(1);
  constexpr uint64_t length = 4096 + 3 * 256 + 2 * 16 + 5;
  for (uint64_t number = 0; number < length; ++number) {
    for (HistoryLog& log = writers[random() % 2]; !log.append({.load = number});)
      ASSERT_EQ(log.read_news().back().load, number - 1);
  }
  reads = 0;
  const std::vector<HistoryEntry> entries = open().read_news();
  EXPECT_EQ(reads, 1 + 3 + 2 + 5 + 5);  // And one miss for each size.
  ASSERT_EQ(entries.size(), length);
  for (uint64_t number = 0; number < length; ++number) ASSERT_EQ(entries[number].load, number);
}

TEST(TextPoint, IsTheCrc64OfXz) { EXPECT_EQ(TextPoint().after("123456789").hash, 0x995D'C9BB'DF19'39FA); }

TEST(TextOutline, DoesNotDependOnTheChunks) {
  std::mt19937 random(2);
  std::vector<std::string> messages;
  std::string whole;
  for (int number = 0; number < 300; ++number) {
    const char* type = random() % 3 == 0 ? "STATE" : "RECORD";
    const char* before = std::array{"", "\n", "\r\n\n "}[random() % 3];
    whole += messages.emplace_back(
        before + (R"({"type": ")" + (std::string(type) + R"(","n":)" + std::to_string(random()) + '}')));
  }
  TextOutline at_once;
  at_once.extend({}, whole, InputFormat::singer);
  TextOutline in_parts;
  TextPoint point;
  for (const std::string& message : messages) {
    in_parts.extend(point, message, InputFormat::singer);
    point = point.after(TextPoint().after(message));
  }
  EXPECT_EQ(point, TextPoint().after(whole));
  EXPECT_EQ(at_once.record_prefixes.size(), TextOutline::few_records);
  EXPECT_EQ(packed(in_parts), packed(at_once));
}

TEST(NumberSet, AgreesWithASet) {
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    std::array<std::set<uint32_t>, 2> sets;
    for (int count = 0; count < 40; ++count) sets[random() % 2].insert(static_cast<uint32_t>(random() % 30));
    const NumberSet left = NumberSet::of({sets[0].begin(), sets[0].end()});
    const NumberSet right = NumberSet::of({sets[1].begin(), sets[1].end()});
    for (uint32_t number = 0; number < 32; ++number) {
      ASSERT_EQ(left.with(right).contains(number), sets[0].contains(number) || sets[1].contains(number));
      ASSERT_EQ(left.without(right).contains(number), sets[0].contains(number) && !sets[1].contains(number));
    }
    const TableMark mark{random(), 30, 7, left};
    ASSERT_EQ(TableMark::parse(mark.text()), mark);
  }
}

TEST(Places, KnowRotatedNames) {
  for (const char* name : {"app.log.1", "app.log.2.gz", "app.log-20250304", "app-2025-03-04T10:00Z.log", "app.1.log",
                           "old/app.log_1", "20250304-app.log"})
    EXPECT_TRUE(is_rotated_from(name, "/var/app.log")) << name;
  EXPECT_TRUE(is_rotated_from("app.log.2", "app.log.1"));
  for (const char* name : {"app.log.gz", "app.log.bak", "api.log.1"}) EXPECT_FALSE(is_rotated_from(name, "app.log"));
  EXPECT_FALSE(is_rotated_from("app.log", "app.log.1"));
}

}  // namespace
}  // namespace distributary
