// Replays each file in tests/cases under schedules that must not change the answer. The format is in docs/testing.md.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>

#include "distributary/pipeline.h"
#include "engine/io/output_file.h"
#include "tests/unit/files.h"

namespace distributary::testing {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view cases_folder = TESTS_FOLDER "/cases";
constexpr std::string_view expectations = "=== expect\n";

std::map<std::string, std::string> given_files(const std::string& text) {
  std::map<std::string, std::string> files;
  std::string* file = nullptr;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("--- ")) {
      file = &files[line.substr(4)];
    } else if (file != nullptr) {
      *file += line + '\n';
    }
  }
  return files;
}

std::string section(const std::string& name, const std::string& text) {
  return text.empty() ? "" : "--- " + name + '\n' + text;
}

std::string changed_files(const std::map<std::string, std::string>& given) {
  std::map<std::string, std::string> changed;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(".")) {
    if (!entry.is_regular_file()) continue;
    const std::string name = entry.path().lexically_normal();
    const std::string text = read_file(entry);
    if (!given.contains(name) || given.at(name) != text) changed[name] = text;
  }
  std::string sections;
  for (const auto& [name, text] : changed) sections += section(name, text);
  return sections;
}

// All that a user would see: files, messages and counts.
std::string replay(const std::map<std::string, std::string>& given, size_t threads, size_t chunk_bytes) {
  const ScratchFolder folder;
  RunRequest request;
  for (const auto& [name, text] : given) {
    write_file(name, text);
    if (name.starts_with("input")) request.inputs.emplace_back(name);
  }
  std::string messages;
  request.output.stdout_by_default = true;
  request.output.on_state = [](std::string_view value) { OutputFile("-").file().write(std::string(value) + '\n'); };
  request.controls = {.threads = threads, .chunk_bytes = chunk_bytes};
  request.controls.warn = [&](const Problem& problem) { messages += problem.render("warning") + '\n'; };
  Summary summary;
  ::testing::internal::CaptureStdout();
  try {
    Pipeline::load("pipeline").run(request, summary);
  } catch (const Error& error) {
    messages += fmt::format("{}\nexit status {}\n", error.what(), error.blame() == Error::Blame::data ? 1 : 2);
  }
  const std::string printed = ::testing::internal::GetCapturedStdout();

  std::string counts =
      fmt::format("{} written, {} filtered, {} rejected", summary.written, summary.filtered, summary.rejected);
  for (const auto& [name, records] : summary.streams) counts += fmt::format("; {} {}", name, records);
  return section("stdout", printed) + changed_files(given) + section("stderr", messages) +
         section("records", counts + '\n');
}

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(cases_folder)) {
    if (entry.path().extension() == ".case")
      names.push_back(entry.path().lexically_relative(cases_folder).replace_extension());
  }
  std::ranges::sort(names);
  return names;
}

class CaseFile : public ::testing::TestWithParam<std::string> {};

TEST_P(CaseFile, GivesTheSameBytesUnderEverySchedule) {
  const fs::path path = fs::path(cases_folder) / (GetParam() + ".case");
  const std::string text = read_file(path);
  const std::string setup = text.substr(0, text.find(expectations));
  const std::map<std::string, std::string> given = given_files(setup);
  if (secure_getenv("RECORD_NEW_CASES") != nullptr && setup == text) {
    write_file(path, setup + std::string(expectations) + replay(given, 1, size_t{1} << 20));
    GTEST_SKIP() << "recorded; now check it by reading";
  }
  ASSERT_NE(setup, text) << "the case expects nothing";
  const std::string expected = text.substr(setup.size() + expectations.size());
  for (const size_t threads : {1U, 2U, 8U}) {
    for (const size_t chunk_bytes : {7U, 150U, 1U << 20}) {  // 7 is shorter than any line, so every one is cut.
      ASSERT_EQ(replay(given, threads, chunk_bytes), expected) << threads << " threads, chunks of " << chunk_bytes;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, CaseFile, ::testing::ValuesIn(case_names()), [](const auto& test) {
  std::string name = test.param;
  std::ranges::replace(name, '/', '_');
  return name;
});

}  // namespace
}  // namespace distributary::testing
