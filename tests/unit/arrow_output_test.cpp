#include <fmt/core.h>
#include <gtest/gtest.h>

#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "distributary/arrow_abi.h"
#include "distributary/pipeline.h"

namespace distributary {
namespace {

using TablePtr = std::shared_ptr<const ArrowTable>;
using Integers = std::vector<std::optional<int64_t>>;

template <class Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

template <class Struct>
void move_out(Struct& from, Struct& to) {
  to = from;
  from.release = nullptr;
}

template <class Number>
void append(const ArrowArray& array, std::vector<std::optional<Number>>& values) {
  const auto* validity = static_cast<const uint8_t*>(array.buffers[0]);
  for (int64_t row = 0; row < array.length; ++row) {
    const bool is_valid = validity == nullptr || (validity[row / 8] >> (row % 8) & 1) != 0;
    values.push_back(is_valid ? std::optional(static_cast<const Number*>(array.buffers[1])[row]) : std::nullopt);
  }
}

template <class Number = int64_t>
std::vector<std::optional<Number>> column_of(const ArrowTable& table, size_t column) {
  Owned<ArrowArrayStream> stream;
  table.export_stream(&stream);
  for (std::vector<std::optional<Number>> values;;) {
    Owned<ArrowArray> batch;
    EXPECT_EQ(stream.get_next(&stream, &batch), 0);
    if (batch.release == nullptr) return values;
    append(*batch.children[column], values);
  }
}

std::string schema_of(const ArrowTable& table) {
  Owned<ArrowArrayStream> stream;
  Owned<ArrowSchema> schema;
  table.export_stream(&stream);
  EXPECT_EQ(stream.get_schema(&stream, &schema), 0);
  std::string text;
  for (int64_t at = 0; at < schema.n_children; ++at)
    text += fmt::format("{}={} ", schema.children[at]->name, schema.children[at]->format);
  return text;
}

std::string declaration(const std::string& stream = "s", const std::string& properties = "") {
  return fmt::format(R"({{"type":"SCHEMA","stream":"{}","key_properties":["id"],"schema":{{"properties":{{{}}}}}}})"
                     "\n",
                     stream, properties);
}

std::string record(const std::string& members) {
  return R"({"type":"RECORD","stream":"s","record":{)" + members + "}}\n";
}

std::string numbered_records(int count) {
  std::string text;
  for (int id = 0; id < count; ++id) text += record(fmt::format(R"("id":{})", id));
  return text;
}

Integers numbers_below(int count) {
  Integers numbers;
  for (int id = 0; id < count; ++id) numbers.emplace_back(id);
  return numbers;
}

void run(const std::string& archive, const OutputRequest& output) {
  Pipeline::parse("{}").run({.inputs = {Memory{archive}}, .output = output, .controls = {.threads = 3}});
}

std::map<std::string, TablePtr> tables_of(const std::string& archive) {
  std::map<std::string, TablePtr> tables;
  run(archive, {.on_table = [&](const std::string& stream, TablePtr table) { tables[stream] = std::move(table); }});
  return tables;
}

OutputRequest::Rows collecting(Integers& ids) {
  return [&ids](const std::string& /*stream*/, const TablePtr& batch) {
    const Integers more = column_of(*batch, 0);
    ids.insert(ids.end(), more.begin(), more.end());
  };
}

constexpr int several_batches = 300'000;

TEST(ArrowOutput, EveryExportLendsTheSameBuffers) {
  const TablePtr table = tables_of(declaration() + numbered_records(3)).at("s");
  Owned<ArrowArrayStream> streams[2];
  Owned<ArrowArray> batches[2];
  for (ArrowArrayStream& stream : streams) table->export_stream(&stream);
  for (const int at : {0, 1}) ASSERT_EQ(streams[at].get_next(&streams[at], &batches[at]), 0);
  EXPECT_EQ(batches[0].children[0]->buffers[1], batches[1].children[0]->buffers[1]);
  EXPECT_EQ(column_of(*table, 0), numbers_below(3));
}

TEST(ArrowOutput, AColumnOutlivesItsBatchStreamAndTable) {
  Owned<ArrowArray> column;
  Owned<ArrowSchema> field;
  {
    Owned<ArrowArrayStream> stream;
    Owned<ArrowArray> batch;
    Owned<ArrowSchema> schema;
    tables_of(declaration() + record(R"("id":1,"n":7)")).at("s")->export_stream(&stream);
    ASSERT_EQ(stream.get_schema(&stream, &schema), 0);
    ASSERT_EQ(stream.get_next(&stream, &batch), 0);
    move_out<ArrowArray>(*batch.children[1], column);
    move_out<ArrowSchema>(*schema.children[1], field);
  }
  Integers values;
  append(column, values);
  EXPECT_EQ(values, Integers{7});
  EXPECT_STREQ(field.name, "n");
  EXPECT_STREQ(field.format, "l");
  column.release(&column);
  EXPECT_EQ(column.release, nullptr);
}

TEST(ArrowOutput, AColumnMayBeReleasedBeforeItsBatch) {
  Owned<ArrowArrayStream> stream;
  Owned<ArrowArray> batch;
  tables_of(declaration() + record(R"("id":1,"n":7)")).at("s")->export_stream(&stream);
  ASSERT_EQ(stream.get_next(&stream, &batch), 0);
  stream.release(&stream);
  {
    Owned<ArrowArray> column;
    move_out<ArrowArray>(*batch.children[0], column);
  }
  Integers values;
  append(*batch.children[1], values);
  EXPECT_EQ(values, Integers{7});
}

TEST(ArrowOutput, EarlierRowsGetLaterColumnsAndWidenedValues) {
  const TablePtr table =
      tables_of(declaration() + numbered_records(several_batches) + record(R"("id":0.5,"late":1)")).at("s");
  EXPECT_EQ(schema_of(*table), "id=g late=l ");
  std::vector<std::optional<double>> ids;
  ids.reserve(several_batches + 1);
  for (int id = 0; id < several_batches; ++id) ids.emplace_back(id);
  ids.emplace_back(0.5);
  EXPECT_EQ(column_of<double>(*table, 0), ids);
  Integers late(several_batches);
  late.emplace_back(1);
  EXPECT_EQ(column_of(*table, 1), late);
}

TEST(ArrowOutput, AStreamWithoutRecordsHasATableButNoBatch) {
  const std::string archive =
      declaration("empty", R"("id":{"type":"integer"},"seenAt":{"type":"string","format":"date-time"})");
  const TablePtr table = tables_of(archive).at("empty");
  EXPECT_EQ(table->rows(), 0U);
  EXPECT_EQ(schema_of(*table), "id=l seen_at=tsu:UTC ");
  run(archive, {.on_batch = [](const std::string& stream, const TablePtr&) { ADD_FAILURE() << stream; }});
}

TEST(ArrowOutput, AStateFollowsTheRowsBeforeIt) {
  std::string archive = declaration();
  for (int part = 1; part <= 4; ++part)
    archive += numbered_records(several_batches / 3) + fmt::format(R"({{"type":"STATE","value":{}}})", part) + '\n';
  Integers ids;
  std::string states;
  const auto on_state = [&](std::string_view value) {
    states += value;
    EXPECT_GE(ids.size(), states.size() * several_batches / 3);
  };
  run(archive, {.on_state = on_state, .on_batch = collecting(ids)});
  EXPECT_EQ(states, "1234");

  ids.clear();
  states.clear();
  run(archive, {.on_state = on_state, .on_table = collecting(ids)});
  EXPECT_EQ(states, "4");
}

TEST(ArrowOutput, ABadRecordLeavesTheBatchesBeforeItButNoTable) {
  const std::string archive = declaration() + numbered_records(several_batches) + "{oops\n" + numbered_records(5);
  Integers ids;
  EXPECT_THROW(run(archive, {.on_table = collecting(ids)}), Error);
  EXPECT_TRUE(ids.empty());
  EXPECT_THROW(run(archive, {.on_batch = collecting(ids)}), Error);
  EXPECT_EQ(ids, numbers_below(several_batches));
}

TEST(ArrowOutput, NoBatchFollowsOneThatWasRefused) {
  int calls = 0;
  const auto refuse = [&](const std::string& /*stream*/, const TablePtr& /*batch*/) {
    ++calls;
    throw Error::data({"refused", ""});
  };
  EXPECT_THROW(run(declaration() + numbered_records(3 * several_batches), {.on_batch = refuse}), Error);
  EXPECT_EQ(calls, 1);
}

TEST(ArrowOutput, ASilentPipeHoldsNoRowsBack) {
  const Pipe pipe;
  std::promise<uint64_t> rows;
  const auto on_batch = [&](const std::string& /*stream*/, const TablePtr& batch) { rows.set_value(batch->rows()); };
  const BackgroundRun background(Pipeline::parse("{}"), {.inputs = {pipe}, .output = {.on_batch = on_batch}});
  ASSERT_TRUE(pipe.write(declaration() + numbered_records(2)));
  std::future<uint64_t> delivered = rows.get_future();
  ASSERT_EQ(delivered.wait_for(std::chrono::seconds(20)), std::future_status::ready);
  EXPECT_EQ(delivered.get(), 2U);
  pipe.close();
  background.finish();
}

}  // namespace
}  // namespace distributary
