// The input is an archive, and also a file of `json` input.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "distributary/pipeline.h"
#include "engine/json/scanner.h"
#include "engine/json/writer.h"
#include "stages/archive/document_splitter.h"
#include "tests/fuzz/strict_json.h"
#include "tests/fuzz/targets.h"

namespace distributary::fuzz {
namespace {

// One scanner reads all the lines, as in a worker, so that what it expects from earlier lines is tested too.
void compare_lines(std::string_view bytes) {
  FieldTable fields;
  Scanner scanner(fields);
  Field* root = fields.add_root();
  Row row;
  Buffer copy;
  Buffer rebuilt;
  while (!bytes.empty()) {
    const std::string_view line = take_part(bytes);
    const bool is_valid = scanner.document(line, copy, root, row);
    const std::string tame = tamed(line);
    require(scanner.document(tame, copy, root, row) == is_valid, "respelling changes no verdict");
    rebuilt.clear();
    if (is_valid) {
      // Written from the cells alone, so a wrong name or extent shows.
      for (Cell& cell : row) cell.text = is_container(cell.kind) ? nullptr : cell.text;
      write_json(row.root(), rebuilt);
    }
    require_same_reading(tame, Json::parse(rebuilt.view()));
  }
}

// A record on each line; nothing if the text is refused.
std::optional<std::string> documents_in(std::string_view bytes, size_t block_bytes) {
  DocumentSplitter splitter;
  std::string records;
  const auto collect = [&] {
    Buffer text;
    std::vector<uint64_t> lines;
    splitter.hand_over(text, lines);
    records += text.view();
  };
  try {
    Buffer block;
    for (size_t at = 0; at < bytes.size(); at += block_bytes) {
      block.clear();
      block.append(bytes.substr(at, block_bytes));
      splitter.add(block.view());
      collect();
    }
    splitter.finish();
  } catch (const Error&) {
    return std::nullopt;
  }
  collect();
  return records;
}

void compare_documents(std::string_view bytes) {
  const std::string tame = tamed(bytes);
  const std::optional<std::string> records = documents_in(tame, tame.size());
  require(records == documents_in(tame, 5 + tame.size() % 40), "blocks of any size give the same records");

  const size_t start = tame.find_first_not_of(" \t\r\n");
  if (start == std::string::npos || !is_in("[{", tame[start])) return;
  std::optional<Json> all = records ? std::optional(Json::array()) : std::nullopt;
  for (std::string_view rest = records ? std::string_view(*records) : ""; all && !rest.empty();) {
    const std::optional<Json> record = Json::parse(take_part(rest));
    record ? all->items().push_back(*record) : all.reset();
  }
  // The splitter also takes one document after another, which simdjson's parser does not.
  if (is_json(tame)) require_same_reading(tame[start] == '[' ? tame : '[' + tame + ']', all);
}

std::string output_of(const Pipeline& pipeline, std::string_view bytes, size_t chunk_bytes) {
  std::string output;
  RunRequest request{.inputs = {Memory{bytes}}, .controls = {.threads = 1, .chunk_bytes = chunk_bytes}};
  request.output.on_messages = [&](std::string_view lines) { output += lines; };
  try {
    pipeline.run(request);
  } catch (const Error&) {
    output += "\"failed\"\n";
  }
  return output;
}

void run_as_archive(std::string_view bytes) {
  // A BATCH has its files read. This is every way to spell the member that lists them.
  for (const char* mark : {"manifest", "\\u006", "\\u007"}) {
    if (bytes.find(mark) != std::string_view::npos) return;
  }
  static const Pipeline pipeline = Pipeline::parse(R"(
input: {missing_schema: infer}
stages: [{split: {stream: "{id}_{@stream}", streams: ["s*"], registry: none}}, {flatten: {streams: ["*s"]}}]
errors: {reject_file: /dev/null})");
  const std::string output = output_of(pipeline, bytes, size_t{1} << 20);
  for (std::string_view rest = output; !rest.empty();) require(is_json(take_part(rest)), "the output is valid JSON");
  require(output == output_of(pipeline, bytes, 200), "chunks of any size give the same output");
}

}  // namespace

void messages(std::string_view bytes) {
  compare_lines(bytes);
  compare_documents(bytes);
  if (bytes.size() % 8 == 0) run_as_archive(bytes);  // It is much slower than the rest.
}

}  // namespace distributary::fuzz
