#include "engine/table/encoded_rows.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/json/writer.h"

namespace distributary {
namespace {

class EncodeRow final : public Step {
 public:
  EncodeRow(const TableStore& store, const TablePtr& table)
      : store_(store), table_(table), version_(table->find(version_column)), keeps_origins_(store.may_refuse(*table)) {
    for (uint32_t column = 0; column < table->size(); ++column) {
      if ((*table)[column].has_default || (*table)[column].generated) self_filling_.push_back(column);
    }
  }

  Outcome apply(Record& record) override {
    auto& encoded = static_cast<EncodedRows&>(*record.chunk->encoded);
    const auto has = [&](uint32_t column) {
      return std::ranges::binary_search(record.values, column, {}, &Value::column);
    };
    if (current_ == nullptr || !self_filling_.empty()) {
      left_out_ = self_filling_;
      std::erase_if(left_out_, has);
      current_ = &layouts_[left_out_];
      if (!current_->layout)
        current_->layout = std::make_shared<RowLayout>(RowLayout{table_, table_->fingerprint(), left_out_});
    }
    if (std::exchange(current_->epoch, record.epoch) != record.epoch) encoded.layouts.push_back(current_->layout);
    const size_t start = encoded.bytes.size();
    store_.encode(*current_->layout, record.values, encoded.bytes);
    const size_t end = encoded.bytes.size();
    if (keeps_origins_) add_origin(record, encoded);
    encoded.rows.push_back({current_->layout.get(), encoded.reading_at,
                            version_ != Table::absent ? version_in(record) : no_version,
                            static_cast<uint32_t>(encoded.bytes.size() - start), record.route->stream_id(),
                            static_cast<uint32_t>(encoded.bytes.size() - end), record.is_deletion});
    return Outcome::written;
  }

 private:
  struct InUse {
    std::shared_ptr<const RowLayout> layout;
    uint64_t epoch = 0;  // In which the chunk was last given it to hold.
  };

  // The values may be in any order, if the store takes that.
  [[nodiscard]] int64_t version_in(const Record& record) const {
    const auto value = std::ranges::find(record.values, version_, &Value::column);
    return value != record.values.end() && !value->is_null ? version_of(value->source) : no_version;
  }

  void add_origin(const Record& record, EncodedRows& encoded) const {
    const RowOrigin origin{record.line, store_.goes_on_after_refusals ? encoded.reading_size : 0};
    encoded.bytes.append({reinterpret_cast<const char*>(&origin), sizeof origin});
    encoded.bytes.append(record.chunk->text.view().substr(encoded.reading_at, origin.text_size));
  }

  const TableStore& store_;
  TablePtr table_;
  uint32_t version_;
  bool keeps_origins_;
  std::vector<uint32_t> self_filling_;
  std::vector<uint32_t> left_out_;
  std::map<std::vector<uint32_t>, InUse> layouts_;
  InUse* current_ = nullptr;
};

}  // namespace

void EncodedRows::clear() {
  rows.clear();
  bytes.recycle();
  layouts.clear();
  states.recycle();
}

void EncodedRows::add_state(std::string_view /*message*/, const Cell& value) {
  write_compact_json(value, states);
  states.append('\n');
}

void EncodedRows::take_back(size_t position) {
  for (; !rows.empty() && rows.back().position == position; rows.pop_back())
    bytes.end_at(bytes.end() - rows.back().size);
}

std::unique_ptr<Step> make_row_encoder(const TableStore& store, const TablePtr& table) {
  return std::make_unique<EncodeRow>(store, table);
}

}  // namespace distributary
