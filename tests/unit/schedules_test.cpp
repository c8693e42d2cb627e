// The graph with chunks that overtake each other, and a reader and a writer that stall. The `races` preset runs this
// under ThreadSanitizer.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <chrono>
#include <random>
#include <string>
#include <thread>

#include "distributary/pipeline.h"
#include "engine/base/hash.h"
#include "tests/unit/files.h"

namespace distributary::testing {
namespace {

// Sleeps for up to 4 ms, at one occasion in eight.
void stall(uint64_t seed, const std::string& occasion) {
  const uint64_t dice = hash_of(fmt::format("{} {}", seed, occasion));
  if (seed != 0 && dice % 8 == 0) std::this_thread::sleep_for(std::chrono::microseconds(dice % 4000));
}

class Stall final : public CustomStage {
 public:
  Stall(uint64_t seed, int* shared_count) : seed_(seed), shared_count_(shared_count) {}

  bool apply(RecordView& record) const override {
    stall(seed_, record.get("id").text());
    if (shared_count_ != nullptr) ++*shared_count_;
    return true;
  }

 private:
  uint64_t seed_;
  int* shared_count_;
};

std::string record_of(int id, std::mt19937& random) {
  const std::string at = random() % 25 == 0 ? "never" : "2024-01-02T03:04:05Z";
  return fmt::format(R"({{"id":{},"tenant":"t{}","at":"{}","o":{{"k{}":{}}}}})", id, random() % 3, at,
                     random() % static_cast<unsigned>(1 + id / 30), id > 200 ? "1.5" : "1");
}

// Stream `a` has a SCHEMA that keeps changing, and `b` has none. Also writes the file that its BATCH messages list.
std::string restless_archive() {
  std::mt19937 random(1);
  write_file("batch.jsonl", record_of(1000, random) + '\n' + record_of(1001, random) + '\n');
  std::string text;
  const auto add = [&](std::string_view line, const auto&... values) {
    text += fmt::format(fmt::runtime(line), values...) + '\n';
  };
  for (int id = 0; id < 300; ++id) {
    if (id % 20 == 0) {
      add(R"({{"type":"SCHEMA","stream":"a","key_properties":["id"],"schema":{{"properties":{{)"
          R"("id":{{}},"tenant":{{}},"at":{{}},"c{}":{{"type":"string"}}}}}}}})",
          random() % 4);
    }
    if (id % 110 == 100)
      add(R"({{"type":"BATCH","stream":"a","encoding":{{"format":"jsonl"}},"manifest":["batch.jsonl"]}})");
    if (id % 130 == 1) add(R"({{"type":"ACTIVATE_VERSION","stream":"a","version":{}}})", id);
    if (id % 15 == 0) add(R"({{"type":"STATE","value":{}}})", id);
    add(R"({{"type":"RECORD","stream":"{}","record":{}}})", random() % 2 == 0 ? 'a' : 'b', record_of(id, random));
  }
  return text;
}

// Between them, these stages use every kind of ledger.
constexpr std::string_view stages_with_ledgers = R"(
input: {missing_schema: infer}
stages:
  - stall
  - map: {stream_maps: {a: {dice: randint(100)}}, faker_config: {seed: 1}}
  - add_time: {to_column: {name: time, type: long}, from_column: {name: at}}
  - split: {stream: "{tenant}_{@stream}", registry: none}
  - flatten
  - add_time: {to_column: {name: n, type: long}, from_value: {mode: incremental_time, from: 0, to: 999}}
)";

struct Schedule {
  size_t threads = 1;
  uint64_t seed = 0;  // Zero never stalls. An odd one reads from a pipe.
  int* shared_count = nullptr;
};

// What must not depend on the schedule. How Delta's rows are divided among files does, so only its counts are here.
std::string outcome(const std::string& settings, const Schedule& schedule) {
  const ScratchFolder folder;
  const std::string text = restless_archive();
  write_file("input", text);
  const CustomStages custom{
      {"stall", [&](const Json&) { return std::make_unique<Stall>(schedule.seed, schedule.shared_count); }}};
  const Pipe pipe("input");
  RunRequest request{.inputs = {schedule.seed % 2 == 1 ? InputItem(pipe) : InputItem("input")}};
  request.controls = {.threads = schedule.threads, .chunk_bytes = 200 + schedule.seed % 5 * 150};
  request.controls.progress = [&](const Summary& now) { stall(schedule.seed, std::to_string(now.input_bytes)); };
  std::string seen;
  if (settings.find("output") == std::string::npos) request.output.on_messages = [&](auto lines) { seen += lines; };

  const BackgroundRun run(Pipeline::parse(std::string(stages_with_ledgers) + settings, "pipeline", custom), request);
  for (size_t at = 0; schedule.seed % 2 == 1 && at < text.size() && pipe.write(text.substr(at, 777)); at += 777)
    stall(schedule.seed, std::to_string(at));
  pipe.close();
  try {
    const Summary& summary = run.finish();
    seen +=
        fmt::format("{} kept, {} rejected, state {}\n", summary.written, summary.rejected, summary.state.value_or(""));
    for (const auto& [name, records] : summary.streams) seen += fmt::format("{} {}\n", name, records);
  } catch (const Error& error) {
    seen += error.what();
  }
  return seen + read_file("out.zst") + read_file("out/t1_a.jsonl") + read_file("out/t1_b.schema.json") +
         read_file("bad");
}

void expect_one_outcome(const std::string& settings, const std::string& mark) {
  const std::string expected = outcome(settings, {});
  EXPECT_NE(expected.find(mark), std::string::npos) << expected;
  uint64_t seed = 0;
  for (const size_t threads : {2U, 3U, 8U, 8U, 32U, 32U})
    EXPECT_EQ(outcome(settings, {threads, ++seed}), expected) << threads << " threads, seed " << seed;
}

const std::string with_rejects = "errors: {reject_file: bad}\n";

TEST(Schedules, GiveTheSameMessages) { expect_one_outcome(with_rejects, " rejected, state"); }

TEST(Schedules, StopAtTheSameBadRecord) { expect_one_outcome("", R"("never")"); }

TEST(Schedules, GiveTheSameCompressedFile) {
  expect_one_outcome(with_rejects + "output: {path: out.zst}", "\x28\xB5\x2F\xFD");
}

TEST(Schedules, GiveTheSameFolder) {
  expect_one_outcome(with_rejects + "output: {type: jsonl, path: out}", R"("tenant":"t1")");
}

TEST(Schedules, FillTheSameTables) {
  expect_one_outcome(with_rejects + "output: {type: delta, path: lake, mode: append, commit_interval_ms: 20}",
                     "state 285");
}

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
TEST(Schedules, ShowARaceThatIsPlantedInAStage) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  int count = 0;
  EXPECT_DEATH((outcome(with_rejects, {8, 2, &count}), exit(0)), "data race.*Stall::apply");
}
#endif
#endif

}  // namespace
}  // namespace distributary::testing
