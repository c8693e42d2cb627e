#include "stages/arrow_output/arrow_output.h"

#include <chrono>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "engine/columnar/columnar_store.h"
#include "stages/arrow_output/build_queue.h"

#include "stages/arrow_output/whole_table.h"
#include "stages/arrow_output/window.h"

namespace distributary {
namespace arrow_output {
namespace {

using Clock = std::chrono::steady_clock;

class NoTables final : public FreshTables {
 public:
  NoTables() { mode = LoadMode::append; }

  [[nodiscard]] std::string describe() const override { return "Arrow data in memory"; }
  [[nodiscard]] std::string table_name(const std::string& stream) const override { return stream; }
  [[nodiscard]] bool takes_any_order() const override { return true; }
};

struct HelpingRows final : EncodedRows {
  explicit HelpingRows(BuildQueue& the_queue) : queue(the_queue) {}
  void seal(const Chunk& /*chunk*/) override { queue.help(); }

  BuildQueue& queue;
};

class ArrowOutput final : public Sink {
 public:
  explicit ArrowOutput(const OutputRequest& request) : request_(request), maker_(!!request.on_table) {}

  [[nodiscard]] std::string describe() const override { return store_->describe(); }
  [[nodiscard]] std::shared_ptr<TableStore> tables() const override { return store_; }
  [[nodiscard]] std::unique_ptr<Encoded> make_encoded() const override { return std::make_unique<HelpingRows>(queue_); }
  [[nodiscard]] std::unique_ptr<Step> bind(const SchemaPtr& schema) const override {
    return make_row_encoder(*store_, schema->traits().table);
  }

  void start(FileClaims& /*claims*/) override {}

  void declare(const Stream& stream) override {
    if (stream.id >= targets_.size()) targets_.resize(stream.id + size_t{1});
    Target& target = targets_[stream.id];
    if (!target.declared) ids_in_order_.push_back(stream.id);
    target.name = stream.name;
    target.declared = stream.schema->traits().table;
  }

  void write(const Chunk& chunk) override {
    constexpr std::chrono::milliseconds patience(500);
    has_failed_ = true;
    const auto& encoded = static_cast<const EncodedRows&>(*chunk.encoded);
    if (window_->weight() == 0) window_started_ = Clock::now();
    for (size_t taken = 0; (taken = window_->add(chunk, taken)) < encoded.rows.size();) close_window();
    window_->states += encoded.states.view();
    if (request_.on_batch && Clock::now() - window_started_ >= patience) {
      deliver_all();
    } else if (window_->is_worth_building()) {
      close_window();
    }
    while (!closed_.empty() && closed_.front().is_built()) deliver_oldest();
    has_failed_ = false;
  }

  void commit() override {
    deliver_all();
    if (!request_.on_table) return;
    for (const uint32_t id : ids_in_order_) {
      Target& target = targets_[id];
      request_.on_table(target.name, whole_table(std::move(target.batches), target.declared, maker_));
    }
    if (!last_state_.empty()) request_.on_state(last_state_);
  }

  void salvage() override {
    if (request_.on_batch && !has_failed_) deliver_all();
  }

 private:
  struct Target {
    std::string name;
    TablePtr declared;
    std::vector<RecordBatch> batches;
  };

  struct ClosedWindow {
    std::unique_ptr<Window> window;
    std::vector<std::future<RecordBatch>> batches = {};  // One for each group.
    size_t built = 0;

    bool is_built() {
      while (built < batches.size() && batches[built].wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        ++built;
      return built == batches.size();
    }
  };

  void close_window() {
    while (!closed_.empty() && closed_weight_ + window_->weight() > Window::most_weight) deliver_oldest();
    window_->sort();
    closed_weight_ += window_->weight();
    ClosedWindow& closed = closed_.emplace_back(ClosedWindow{std::move(window_)});
    for (const Window::Group& group : closed.window->groups()) {
      closed.batches.push_back(
          queue_.add(BuildQueue::Task([this, &group, rows = closed.window->rows_of(group)](ColumnBuilder& builder) {
            return maker_.make(group.table, group.table->size(), rows, builder);
          })));
    }
    if (spare_.empty()) spare_.push_back(std::make_unique<Window>());
    window_ = std::move(spare_.back());
    spare_.pop_back();
    window_started_ = Clock::now();
  }

  void deliver_oldest() {
    const Clock::time_point start = Clock::now();
    ClosedWindow& closed = closed_.front();
    if (!closed.is_built()) queue_.help();
    for (size_t at = 0; at < closed.batches.size(); ++at)
      deliver(targets_[closed.window->groups()[at].stream_id], std::exchange(closed.batches[at], {}).get());
    for (std::string_view rest = closed.window->states; !rest.empty(); rest.remove_prefix(last_state_.size() + 1)) {
      last_state_ = rest.substr(0, rest.find('\n'));
      if (request_.on_batch) request_.on_state(last_state_);
    }
    closed_weight_ -= closed.window->weight();
    closed.window->clear();
    if (spare_.size() < 2) spare_.push_back(std::move(closed.window));
    closed_.pop_front();
    window_started_ += Clock::now() - start;  // A slow consumer is no reason for small batches.
  }

  void deliver(Target& target, RecordBatch batch) {
    if (request_.on_table) return target.batches.push_back(std::move(batch));
    const TablePtr table = batch.table;
    request_.on_batch(target.name, whole_table({std::move(batch)}, table, maker_));
  }

  void deliver_all() {
    close_window();
    while (!closed_.empty()) deliver_oldest();
  }

  OutputRequest request_;
  std::shared_ptr<TableStore> store_ = std::make_shared<NoTables>();
  BatchMaker maker_;
  mutable BuildQueue queue_;
  std::vector<Target> targets_;  // By stream id.
  std::vector<uint32_t> ids_in_order_;
  std::unique_ptr<Window> window_ = std::make_unique<Window>();
  Clock::time_point window_started_;
  std::deque<ClosedWindow> closed_;
  size_t closed_weight_ = 0;
  std::vector<std::unique_ptr<Window>> spare_;
  std::string last_state_;
  bool has_failed_ = false;  // A callback has thrown, so later rows must not be delivered.
};

}  // namespace
}  // namespace arrow_output

std::unique_ptr<Sink> make_arrow_output(const OutputRequest& request) {
  return std::make_unique<arrow_output::ArrowOutput>(request);
}

}  // namespace distributary
