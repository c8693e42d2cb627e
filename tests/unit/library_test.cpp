// The public API, as a program that links the library uses it.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <functional>
#include <future>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "distributary/pipeline.h"
#include "tests/unit/files.h"

namespace distributary::testing {
namespace {

using namespace std::chrono_literals;

std::string tenant_archive(int records) {
  std::string text = R"({"type":"SCHEMA","stream":"s","schema":{"properties":{"id":{"type":"integer"},)"
                     R"("tenant":{"type":"string"},"note":{"type":"string"}}},"key_properties":["id"]})"
                     "\n";
  for (int id = 0; id < records; ++id) {
    text += fmt::format(R"({{"type":"RECORD","stream":"s","record":{{"id":{},"tenant":"t{}","note":"né"}}}})"
                        "\n",
                        id, id % 3);
  }
  return text;
}

Pipeline by_tenant() { return PipelineBuilder().stage("split", {{"stream", "{tenant}_{@stream}"}}).build(); }

RunRequest into(std::string& messages, const std::vector<InputItem>& inputs) {
  return {.inputs = inputs,
          .output = {.on_messages = [&messages](std::string_view lines) { messages += lines; }},
          .controls = {.threads = 4, .chunk_bytes = 1000}};
}

std::string messages_of(const Pipeline& pipeline, const std::string& archive) {
  std::string messages;
  pipeline.run(into(messages, {Memory{archive}}));
  return messages;
}

Error failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("it did not fail");
}

bool mentions(const Error& error, std::string_view text) {
  return std::string_view(error.what()).find(text) != std::string_view::npos;
}

CustomStages own_stage(const std::function<bool(RecordView&)>& apply,
                       const std::function<Json(Json)>& schema = std::identity()) {
  struct Own final : CustomStage {
    std::function<bool(RecordView&)> on_record;
    std::function<Json(Json)> on_schema;

    [[nodiscard]] Json schema(Json before) const override { return on_schema(std::move(before)); }
    [[nodiscard]] bool apply(RecordView& record) const override { return on_record(record); }
  };
  return {{"own", [=](const Json& /*settings*/) {
             auto stage = std::make_unique<Own>();
             stage->on_record = apply;
             stage->on_schema = schema;
             return stage;
           }}};
}

class Library : public ::testing::Test {
 protected:
  ScratchFolder folder;
  std::string archive = tenant_archive(300);
  std::string messages;
};

TEST_F(Library, CodeAndMemoryGiveWhatFilesDo) {
  write_file("pipeline.yaml", "stages: [{split: {stream: '{tenant}_{@stream}', drop: true}}, flatten]");
  write_file("in.singer", archive);
  const Summary summary = Pipeline::load("pipeline.yaml").run({.inputs = {"in.singer"}, .output = {.path = "out"}});
  ASSERT_EQ(summary.streams.size(), 3);
  EXPECT_EQ(summary.streams[2].name, "t2_s");
  EXPECT_EQ(summary.streams[2].records, 100);

  const Pipeline built =
      PipelineBuilder().stage("split", {{"stream", "{tenant}_{@stream}"}, {"drop", true}}).stage("flatten").build();
  EXPECT_EQ(messages_of(built, archive), read_file("out"));
}

TEST_F(Library, TheBuilderSetsEverySection) {
  const Summary summary = PipelineBuilder()
                              .input({{"format", "jsonl"}, {"stream", "clicks"}})
                              .output({{"type", "jsonl"}, {"path", "out"}})
                              .errors({{"reject_file", "bad"}})
                              .build()
                              .run({.inputs = {Memory{"{\"a\":1}\noops\n"}}});
  EXPECT_EQ(read_file("out/clicks.jsonl"), "{\"a\":1}\n");
  EXPECT_EQ(summary.rejected, 1);
  EXPECT_NE(read_file("bad").find("oops"), std::string::npos);
}

TEST_F(Library, MistakesComeAllAtOnceWithTheirPlaces) {
  const Error error = failure_of([] { Pipeline::parse("stages:\n  - flaten\noutptu: {}", "job.yaml"); });
  EXPECT_EQ(error.blame(), Error::Blame::configuration);
  ASSERT_EQ(error.problems().size(), 2);
  const Position position = error.problems()[0].position();
  EXPECT_EQ(std::tie(position.file, position.line, position.column), std::make_tuple("job.yaml", 2U, 5U));
}

TEST_F(Library, AFileNamedByTheTimeKeepsItsName) {
  write_file("09:30:00", archive + "oops\n");
  const Position position = failure_of([&] { by_tenant().run(into(messages, {"09:30:00"})); }).problems()[0].position();
  EXPECT_EQ(std::tie(position.file, position.line, position.column), std::make_tuple("09:30:00", 302U, 0U));
}

TEST_F(Library, ARunNeedsExactlyOneOutput) {
  EXPECT_TRUE(mentions(failure_of([&] { by_tenant().run({.inputs = {Memory{archive}}}); }), "nowhere to go"));
  RunRequest request = into(messages, {Memory{archive}});
  request.output.path = "out";
  EXPECT_TRUE(mentions(failure_of([&] { by_tenant().run(request); }), "more than one output"));
}

TEST_F(Library, PushedBytesMayBeCutAnywhere) {
  write_file("plain", archive);
  Pipeline::parse("").run({.inputs = {"plain"}, .output = {.path = "packed.gz"}});
  Pipeline::parse("").run({.inputs = {"plain"}, .output = {.path = "packed.zst"}});
  const std::string expected = messages_of(by_tenant(), archive);
  for (const char* file : {"plain", "packed.gz", "packed.zst"}) {
    const std::string bytes = read_file(file);
    EXPECT_EQ(messages_of(by_tenant(), bytes), expected) << file;
    for (const size_t piece : {1U, 3U, 61U, 4096U}) {
      const Pipe pipe;
      messages.clear();
      const BackgroundRun run(by_tenant(), into(messages, {pipe}));
      for (size_t at = 0; at < bytes.size(); at += piece) ASSERT_TRUE(pipe.write(bytes.substr(at, piece)));
      pipe.close();
      EXPECT_EQ(run.finish().input_bytes, bytes.size());
      EXPECT_EQ(messages, expected) << file << " in pieces of " << piece;
    }
  }
}

TEST_F(Library, AFailedRunLetsItsWriterGo) {
  const Pipe pipe("tap");
  const BackgroundRun run(by_tenant(), into(messages, {pipe}));
  ASSERT_TRUE(pipe.write(archive + "oops\n"));
  while (pipe.write(archive)) {
  }
  EXPECT_EQ(failure_of([&] { run.finish(); }).problems()[0].place, "tap:302");
  EXPECT_EQ(run.summary().written, 300);
  EXPECT_EQ(messages, messages_of(by_tenant(), archive));
}

TEST_F(Library, APipeServesOneRun) {
  const Pipe pipe;
  pipe.close();
  by_tenant().run(into(messages, {pipe}));
  EXPECT_TRUE(mentions(failure_of([&] { by_tenant().run(into(messages, {pipe})); }), "an input before"));
}

TEST_F(Library, MessagesComeAsWholeLines) {
  size_t calls = 0;
  RunRequest request = into(messages, {Memory{archive}});
  request.output.on_messages = [&](std::string_view lines) {
    ++calls;
    EXPECT_TRUE(lines.starts_with("{\"type\"") && lines.ends_with("}\n"));
  };
  by_tenant().run(request);
  EXPECT_GT(calls, 10);
}

TEST_F(Library, ACustomStageEditsFiltersAndDeclares) {
  const auto edit = [](RecordView& record) {
    record.set("id", record.get("id").to_integer().value_or(0) * 10);
    record.erase("note");
    record.set("seen", Json::object({{"in", record.stream()}, {"names", record.names().size()}}));
    return record.get("absent").is(Kind::null) && record.get("tenant") != Json("t0");
  };
  const auto declare = [](Json schema) {
    schema.find("properties")->erase("note");
    schema.find("properties")
        ->set("seen", Json::parse(R"({"type":"object","properties":{"in":{"type":"string"}}})").value_or(Json()));
    return schema;
  };
  const std::string two = tenant_archive(2);
  const Summary summary =
      Pipeline::parse("stages: [own, flatten]", "p", own_stage(edit, declare)).run(into(messages, {Memory{two}}));
  EXPECT_EQ(std::tie(summary.written, summary.filtered), std::make_tuple(1U, 1U));
  const size_t second = messages.find('\n') + 1;
  const Json declared = Json::parse(messages.substr(0, second)).value_or(Json())["schema"]["properties"];
  EXPECT_TRUE(declared.find("seen__in") != nullptr && declared.find("note") == nullptr) << declared.dump();
  EXPECT_EQ(messages.substr(second),
            R"({"type":"RECORD","stream":"s","record":{"id":10,"tenant":"t1","seen__in":"s","seen__names":2}})"
            "\n");
}

TEST_F(Library, ACustomStageSeesEachDerivedStream) {
  const auto label = [](RecordView& record) { return record.stream() == record.get("tenant").text() + "_s"; };
  const Pipeline pipeline =
      PipelineBuilder(own_stage(label)).stage("split", {{"stream", "{tenant}_{@stream}"}}).stage("own").build();
  EXPECT_EQ(messages_of(pipeline, archive), messages_of(by_tenant(), archive));
}

TEST_F(Library, ACustomStageRejectsByThrowing) {
  const CustomStages picky = own_stage([](RecordView& record) {
    if (record.get("id") == Json(200)) throw Error::data({"unlucky", "try another"});
    if (record.get("id") == Json(250)) record.set("note", Json::number("1e"));
    return true;
  });
  const Error error = failure_of([&] { messages_of(Pipeline::parse("stages: [own]", "p", picky), archive); });
  EXPECT_EQ(error.problems()[0].place, "memory:202");
  EXPECT_TRUE(mentions(error, "unlucky"));

  const Pipeline lenient = Pipeline::parse("{stages: [own], errors: {reject_file: bad}}", "p", picky);
  EXPECT_EQ(lenient.run(into(messages, {Memory{archive}})).rejected, 2);
}

TEST_F(Library, NoEarlierStageQuotesAValueThatACustomStageMayRemove) {
  const auto failure_with = [&](const std::string& last) {
    const std::string stages = "stages: [add_time: {to_column: {name: t}, from_column: {name: tenant}}, " + last + ']';
    return failure_of(
        [&] { messages_of(Pipeline::parse(stages, "p", own_stage([](RecordView&) { return true; })), archive); });
  };
  EXPECT_TRUE(mentions(failure_with("flatten"), R"("t0")"));
  EXPECT_FALSE(mentions(failure_with("own"), R"("t0")"));
}

TEST_F(Library, AMapperNeedsAConfig) {
  EXPECT_TRUE(mentions(failure_of([] { Pipeline::mapper({}); }), "no config"));
}

TEST_F(Library, AMakerChecksItsSettings) {
  const CustomStages stages{{"strict",
                             [](const Json& settings) -> std::unique_ptr<const CustomStage> {
                               throw Error::configuration({"got " + settings.dump(), ""});
                             }},
                            {"idle", [](const Json& /*settings*/) { return nullptr; }}};
  const Error error =
      failure_of([&] { Pipeline::parse("stages:\n- strict: {n: 1.50, streams: [s]}\n- idle", "p", stages); });
  EXPECT_TRUE(mentions(error, R"(p:2:11: error: got {"n":1.50})")) << error.what();
  EXPECT_TRUE(mentions(error, "made none"));
}

TEST_F(Library, ProgressRisesToTheWhole) {
  std::vector<uint64_t> bytes;
  RunRequest request = into(messages, {Memory{archive}});
  request.controls.warn = nullptr;
  request.controls.progress = [&](const Summary& so_far) {
    EXPECT_EQ(so_far.total_input_bytes, archive.size());
    bytes.push_back(so_far.input_bytes);
  };
  by_tenant().run(request);
  ASSERT_GT(bytes.size(), 10);
  EXPECT_TRUE(std::ranges::is_sorted(bytes));
  EXPECT_EQ(bytes.back(), archive.size());

  request.controls.progress = nullptr;
  EXPECT_EQ(by_tenant().run(request).written, 300);
}

TEST_F(Library, CancellingLeavesNoFile) {
  std::atomic<bool> cancelled = false;
  const RunRequest request{.inputs = {Memory{archive}},
                           .output = {.path = "out"},
                           .controls = {.chunk_bytes = 1000, .cancelled = &cancelled, .progress = [&](const Summary&) {
                                          cancelled = true;
                                        }}};
  Summary summary;
  EXPECT_TRUE(mentions(failure_of([&] { by_tenant().run(request, summary); }), "interrupted"));
  EXPECT_TRUE(summary.written > 0 && summary.written < 300);
  EXPECT_TRUE(std::filesystem::is_empty("."));
}

TEST_F(Library, DroppingARunThatWaitsForInputCancelsIt) {
  const Pipe pipe;
  {
    const BackgroundRun run(by_tenant(), {.inputs = {pipe}, .output = {.path = "out"}});
    ASSERT_TRUE(pipe.write(archive));
    EXPECT_FALSE(run.wait_for(50ms));
  }
  EXPECT_FALSE(pipe.write(archive));
  EXPECT_TRUE(std::filesystem::is_empty("."));
}

TEST_F(Library, ACallbackThatThrowsEndsTheRunWithItsException) {
  struct Own {};
  const auto fail = [](const auto&... /*arguments*/) { throw Own(); };
  const Memory input{archive};
  EXPECT_THROW(by_tenant().run({.inputs = {input}, .output = {.on_messages = fail}}), Own);
  EXPECT_THROW(by_tenant().run({.inputs = {input}, .output = {.path = "out"}, .controls = {.progress = fail}}), Own);
  const Pipeline failing = Pipeline::parse("stages: [own]", "p", own_stage([](RecordView&) -> bool { throw Own(); }));
  EXPECT_THROW(failing.run({.inputs = {input}, .output = {.path = "out"}}), Own);
  EXPECT_TRUE(std::filesystem::is_empty("."));

  const Memory state{R"({"type":"STATE","value":1})"};
  for (const std::string type : {"jsonl", "delta"}) {
    const Pipeline stored = PipelineBuilder().output({{"type", type}, {"path", type}}).build();
    EXPECT_THROW(stored.run({.inputs = {input, state}, .output = {.on_state = fail}}), Own) << type;
  }
  const Pipeline again = PipelineBuilder().output({{"type", "delta"}, {"path", "delta"}}).build();
  write_file("in", archive);
  again.run({.inputs = {"in"}});
  const Pipeline changed = Pipeline::parse("{stages: [flatten], output: {type: delta, path: delta}}", "p");
  EXPECT_THROW(changed.run({.inputs = {"in"}, .controls = {.warn = fail}}), Own);
}

TEST_F(Library, RunsShareAProcess) {
  const Pipeline pipeline = by_tenant();
  // A run that waits for input must not hold up the others.
  const BackgroundRun waiting(pipeline, into(messages, {Pipe()}));
  ::testing::internal::CaptureStderr();
  std::array<std::future<void>, 8> runs;
  for (size_t threads = 0; threads < runs.size(); ++threads) {
    runs[threads] = std::async(std::launch::async, [&pipeline, threads] {
      const std::string own = tenant_archive(static_cast<int>(500 + threads));
      const std::string expected = messages_of(pipeline, own);
      for (int round = 0; round < 5; ++round) {
        std::string got;
        RunRequest request = into(got, {Memory{own}});
        request.controls.threads = threads;
        EXPECT_EQ(pipeline.run(request).written, 500 + threads);
        EXPECT_EQ(got, expected);
      }
    });
  }
  for (auto& run : runs) run.get();
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST_F(Library, OneRunFeedsAnother) {
  const std::string large = tenant_archive(50'000);
  const Pipe pipe;
  const BackgroundRun second(by_tenant(), into(messages, {pipe}));
  Pipeline::parse("").run({.inputs = {Memory{large}},
                           .output = {.on_messages = [&](std::string_view lines) { EXPECT_TRUE(pipe.write(lines)); }}});
  pipe.close();
  EXPECT_EQ(second.finish().written, 50'000);
}

TEST_F(Library, PrintsNothingAndHandlesNoSignal) {
  const auto handlers = [] {
    std::vector<sighandler_t> all;
    for (int signal = 1; signal < SIGRTMIN; ++signal) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const auto before = handlers();
  write_file("in", archive + R"({"type":"STATE","value":1})");
  const Pipeline pipeline = Pipeline::parse("output: {type: delta, path: lake}");
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(pipeline.run({.inputs = {"in"}}).state, "1");
  EXPECT_EQ(pipeline.run({.inputs = {"in"}}).already_loaded, 300);  // The command warns of this.
  EXPECT_THROW(pipeline.run({.inputs = {Memory{"oops"}}}), Error);
  EXPECT_EQ(::testing::internal::GetCapturedStderr() + ::testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(handlers(), before);
}

}  // namespace
}  // namespace distributary::testing
