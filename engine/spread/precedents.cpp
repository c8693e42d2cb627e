#include "engine/spread/precedents.h"

#include <utility>

#include "engine/json/scanner.h"
#include "engine/singer/message_line.h"
#include "engine/table/encoded_rows.h"

namespace distributary {
namespace {

class AfterPrecedents final : public Source {
 public:
  AfterPrecedents(const Precedents& precedents, std::unique_ptr<Source> part)
      : next_(precedents.begin()), end_(precedents.end()), part_(std::move(part)) {}

  bool next(Chunk& chunk) override {
    if (next_ == end_) return part_ && part_->next(chunk);
    chunk.input = input_;
    chunk.is_precedent = true;
    chunk.text.append(next_++->second);
    chunk.text.append('\n');
    return true;
  }
  [[nodiscard]] std::optional<uint64_t> total_bytes() const override { return std::nullopt; }
  [[nodiscard]] std::unique_ptr<Source> open_batch(const std::vector<std::string>& paths) const override {
    return part_->open_batch(paths);
  }

 private:
  Precedents::const_iterator next_;
  Precedents::const_iterator end_;
  std::unique_ptr<Source> part_;
  std::shared_ptr<Input> input_ = std::make_shared<Input>("earlier files");
};

size_t position_of(const Chunk& chunk, const Event& event) {
  const auto* rejection = std::get_if<Rejection>(&event.what);
  return rejection != nullptr ? static_cast<size_t>(rejection->text.data() - chunk.text.data()) : event.position;
}

std::string_view text_at(const Chunk& chunk, size_t position) {
  const std::string_view rest = chunk.text.view().substr(position);
  FieldTable fields;
  Row row;
  return {rest.data(), Scanner(fields).first_value(rest.substr(0, rest.find('\n') + 1), fields.add_root(), row)};
}

}  // namespace

std::unique_ptr<Source> after_precedents(const Precedents& precedents, std::unique_ptr<Source> part) {
  return std::make_unique<AfterPrecedents>(precedents, std::move(part));
}

std::set<size_t> PrecedentFinder::find_in(const Chunk& chunk) {
  std::set<size_t> positions;
  for (const EncodedRows::Row& row : static_cast<const EncodedRows&>(*chunk.encoded).rows) {
    if (row.stream_id >= rows_.size()) rows_.resize(row.stream_id + size_t{1});
    Rows& rows = rows_[row.stream_id];
    if (rows.table == row.layout->fingerprint && (row.version != no_version || rows.had_unversioned)) continue;
    rows = {row.layout->fingerprint, rows.had_unversioned || row.version == no_version};
    positions.insert(row.position);
  }
  // An ACTIVATE_VERSION closes a sync only if that has a record.
  for (const TraceEntry& entry : chunk.encoded->trace) {
    if (entry.has_records() && syncs_.emplace(entry.source, entry.version).second) positions.insert(entry.first);
  }
  for (const Event& event : chunk.results.events) {
    if (is_precedent(chunk, event)) positions.insert(position_of(chunk, event));
  }
  return positions;
}

bool PrecedentFinder::is_precedent(const Chunk& chunk, const Event& event) {
  if (const auto* rejection = std::get_if<Rejection>(&event.what)) return is_precedent(*rejection);
  if (const auto* sighting = std::get_if<Sighting>(&event.what))
    return sightings_.emplace(sighting->watch, sighting->found).second;
  if (const auto* declaration = std::get_if<Declaration>(&event.what)) {
    const std::string_view text = text_at(chunk, event.position);
    if (std::exchange(schemas_[declaration->source], text) == text) return false;
  } else if (!std::holds_alternative<Activation>(event.what)) {
    const auto* checkpoint = std::get_if<Checkpoint>(&event.what);
    return checkpoint != nullptr && (checkpoint->subject == nullptr || subjects_.insert(checkpoint->subject).second);
  }
  rejections_.clear();
  return true;
}

bool PrecedentFinder::is_precedent(const Rejection& rejection) {
  if (rejection.may_be_schema) {
    for (const std::string& source : rejection.sources) schemas_.erase(source);
  }
  return rejections_.emplace(rejection.sources, rejection.version, rejection.may_be_record, rejection.may_be_schema)
      .second;
}

std::string message_at(const Chunk& chunk, size_t position) {
  std::optional<std::string_view> text;
  for (const Event& event : chunk.results.events) {
    const auto* rejection = std::get_if<Rejection>(&event.what);
    if (rejection != nullptr && position_of(chunk, event) == position) text = rejection->text;
  }
  if (!text) text = text_at(chunk, position);
  if (!chunk.batch) return std::string(*text);
  // The record comes last, so that a damaged one leaves the rest readable.
  std::string message = message_head("RECORD", chunk.batch->source);
  if (const std::string& envelope = chunk.batch->envelope; envelope != "{}")
    message.append(envelope, 1, envelope.size() - 2) += ',';
  return message.append(R"("record":)").append(*text) += '}';
}

}  // namespace distributary
