#include "stages/parquet_output/parquet_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "engine/base/parallel.h"
#include "engine/base/profiler.h"
#include "engine/columnar/columnar_store.h"
#include "engine/io/output_file.h"
#include "engine/json/strings.h"
#include "engine/storage/url.h"
#include "engine/table/batching_sink.h"
#include "engine/table/table_sink.h"
#include "stages/parquet_output/file_set.h"
#include "stages/parquet_output/table_file.h"

namespace distributary {
namespace parquet_output {
namespace {

// Rows past the first go to a temporary file. Each file that is being written holds up to the second.
constexpr size_t bytes_in_memory = size_t{256} << 20;
constexpr size_t bytes_for_file = size_t{64} << 20;

class ParquetOutput final : public BatchingSink {
 public:
  ParquetOutput(std::shared_ptr<TableStore> the_store, bool the_erases, const OutputRequest& request,
                Compression compression)
      : BatchingSink(std::move(the_store), the_erases),
        path_(request.path.value_or("")),
        on_state_(request.on_state),
        compression_(compression) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("{}, compression {}",
                       path_.empty() ? "the Parquet file or folder given with -o" : location_of(path_, "TABLE"),
                       compression_names[static_cast<size_t>(compression_)]);
  }

  void start(FileClaims& claims) override {
    if (is_standard_stream(path_))
      throw Error::configuration({"parquet output needs a file or a folder", "set output.path, or pass -o"});
    claims_ = &claims;
    if (is_one_file(path_)) claim(path_);
    files_ = open_file_set(path_);
  }

  void admit(const Stream& stream) override {
    BatchingSink::admit(stream);
    if (!is_one_file(path_)) return claim(location_of(path_, store->table_name(stream.name)));
    if (only_stream_.value_or(stream.name) != stream.name) {
      throw Error::configuration({fmt::format("{} is one file, but there are the streams {} and {}", path_,
                                              quote(only_stream_.value_or("")), quote(stream.name)),
                                  "name a folder, to get a file for each; or keep one stream with a select stage"});
    }
    only_stream_ = stream.name;
  }

  void write(const Chunk& chunk) override {
    end_chunk(chunk);
    batcher.add(chunk);
    Batch& batch = batcher.batch();
    if (const std::optional<std::string_view> state = last_line_of(batch.states)) last_state_ = *state;
    batch.states.clear();
    if (batch.bytes_in_memory() >= bytes_in_memory) batch.spill();
  }

  void commit() override {
    batcher.finish();
    batcher.batch().syncs = syncs.finish({});
    const std::unique_ptr<Batch> batch = batcher.take();
    std::vector<const TableBatch*> parts;
    for (const TableBatch& part : batch->tables) {
      if (part.definition) parts.push_back(&part);
    }
    if (parts.empty() && is_one_file(path_)) throw no_stream();
    // The largest first, so that no thread is left with one at the end.
    std::ranges::stable_sort(parts, std::greater(), &TableBatch::bytes);

    std::deque<TableFile> files;
    for (const TableBatch* part : parts) files.emplace_back(*batch, *part);
    std::vector<TableReport> reports(parts.size());
    for_each_in_parallel(parts.size(), [&](size_t at) { reports[at] = files[at].settle(store->activates_at_end); });
    LoadReport report;
    for (size_t at = 0; at < parts.size(); ++at) report[parts[at]->table->lineage.stream] = std::move(reports[at]);
    require_finished_syncs(report);

    for_each_in_parallel(parts.size(), [&](size_t at) {
      const Activity activity(profiler_, "write Parquet files", Activity::Pace::parallel);
      files_->add(store->table_name(parts[at]->table->lineage.stream), [&](ParquetFileWriter::Write write) {
        files[at].write(compression_, bytes_for_file, std::move(write));
      });
    });
    files_->commit();
    report_ = std::move(report);
    if (last_state_) on_state_(*last_state_);
  }

  void amend(Summary& summary) const override {
    amend_summary(summary, report_);
    warn_of_unwritten(report_, store->warn);
  }

 private:
  void claim(const std::string& location) const {
    if (!is_url(location)) claims_->will_write_file(location, "an output");
  }

  [[nodiscard]] Error no_stream() const {
    return Error::data({fmt::format("the input has no stream, so there are no columns to give {}", path_),
                        "check the input; if it may be empty, name a folder instead"});
  }

  std::string path_;
  OutputRequest::Text on_state_;
  Compression compression_;
  Profiler* profiler_ = Profiler::current();
  FileClaims* claims_ = nullptr;
  std::unique_ptr<FileSet> files_;
  std::optional<std::string> only_stream_;
  std::optional<std::string> last_state_;
  LoadReport report_;
};

}  // namespace
}  // namespace parquet_output

std::unique_ptr<Sink> make_parquet_output(Options& options, const OutputRequest& request) {
  auto store = std::make_shared<FreshTables>();
  const bool erases = read_row_options(options, *store);
  const auto compression = options.choice<Compression>("compression", compression_names).value_or(Compression::zstd);
  return std::make_unique<parquet_output::ParquetOutput>(std::move(store), erases, request, compression);
}

}  // namespace distributary
