#include "engine/table/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/json/strings.h"
#include "engine/stage/source.h"

namespace distributary {

void TextHash::add(std::string_view text) {
  if (bytes_ < Mark::head_bytes && bytes_ + text.size() > Mark::head_bytes) {
    const size_t to_head = Mark::head_bytes - bytes_;
    add(text.substr(0, to_head));
    text.remove_prefix(to_head);
  }
  XXH3_64bits_update(&state_, text.data(), text.size());
  bytes_ += text.size();
  if (bytes_ == Mark::head_bytes) head_ = hash();
}

Track::Track(const Input& input, std::string load_id, std::set<Mark::Key> earlier)
    : mark_{.key = {.load_id = load_id}, .file = input.name()},
      earlier_(std::move(earlier)),
      load_id_(std::move(load_id)),
      reopen_(input.reopen()) {}

const Mark& Track::read(std::string_view text, size_t well_formed) {
  add(text.substr(0, well_formed));
  if (well_formed != 0) {
    mark_.key.bytes = text_->bytes();
    mark_.key.hash = text_->hash();
    mark_.head = text_->head();
  }
  add(text.substr(well_formed));
  return mark_;
}

void Track::note_rejection(uint64_t position) {
  std::vector<uint64_t>& gaps = mark_.gaps;
  if (gaps.size() < Mark::most_gaps && (gaps.empty() || gaps.back() < position)) gaps.push_back(position);
}

void Track::add(std::string_view text) {
  for (; !earlier_.empty() && earlier_.begin()->bytes <= bytes() + text.size(); earlier_.erase(earlier_.begin())) {
    const size_t count = earlier_.begin()->bytes - bytes();
    text_->add(text.substr(0, count));
    text.remove_prefix(count);
    if (text_->hash() != earlier_.begin()->hash) throw other_text();
  }
  text_->add(text);
}

const Mark& Track::finish() {
  if (!earlier_.empty()) throw other_text();
  text_.reset();
  mark_.complete = true;
  return mark_;
}

Error Track::other_text() const {
  return Error::data({fmt::format("the load id {} was used before, for other text than this", quote(load_id_)),
                      "give each input its own --load-id", mark_.file});
}

void Progress::learn(const Mark& mark) {
  const std::lock_guard lock(mutex_);
  known_.insert(mark.key);
  if (mark.key.load_id.empty()) of_files_by_head_[mark.head].insert(mark.key);
}

void Progress::learn_own(Track& track, const Mark& mark) {
  const std::lock_guard lock(mutex_);
  if (!known_.contains(mark.key)) ++track.marks_compared_;
  learn(mark);
  track.matches_.insert(mark.key);
  if (mark.head != 0 || mark.complete) track.head_ = mark.head;
}

std::set<Mark::Key> Progress::with_load_id(const std::string& load_id) const {
  const std::lock_guard lock(mutex_);
  std::set<Mark::Key> keys;
  std::ranges::copy_if(known_, std::inserter(keys, keys.end()),
                       [&](const Mark::Key& key) { return key.load_id == load_id; });
  return keys;
}

std::vector<Mark::Key> Progress::matches(Track& track, const Marks& marks) {
  const std::lock_guard lock(mutex_);
  if (marks.empty()) return {};
  if (std::exchange(track.marks_compared_, known_.size()) != known_.size())
    track.reopen_ ? compare(track) : track.matches_.merge(with_load_id(track.load_id_));
  std::vector<Mark::Key> keys;
  std::ranges::copy_if(track.matches_, std::back_inserter(keys),
                       [&](const Mark::Key& key) { return marks.contains(key); });
  return keys;
}

// How far the file must be read again to tell about every mark that may lie on it.
uint64_t Progress::furthest_candidate(const Track& track) const {
  if (!track.head_) return UINT64_MAX;
  uint64_t furthest = 0;
  for (const uint64_t head : {uint64_t{0}, *track.head_}) {
    const auto keys = of_files_by_head_.find(head);
    if (keys == of_files_by_head_.end()) continue;
    const auto last = std::find_if(keys->second.rbegin(), keys->second.rend(),
                                   [&](const Mark::Key& key) { return !track.matches_.contains(key); });
    if (last != keys->second.rend()) furthest = std::max(furthest, last->bytes);
  }
  return furthest;
}

void Progress::compare(Track& track) const {
  const uint64_t furthest = furthest_candidate(track);
  if (furthest == 0) return;
  const std::unique_ptr<Source> source = track.reopen_();
  TextHash seen;
  Chunk chunk;
  auto next = known_.upper_bound({1});
  while (next != known_.end() && next->bytes <= furthest &&
         (seen.head() == 0 || of_files_by_head_.contains(seen.head())) && source->next(chunk)) {
    try {
      if (chunk.range) chunk.input->load(chunk, *chunk.range);
    } catch (const Error& error) {
      chunk.read_failure = error;  // The run itself reports it, at its place.
    }
    std::string_view text = chunk.text.view().substr(chunk.start);
    for (; next != known_.end() && next->bytes <= seen.bytes() + text.size(); ++next) {
      const size_t count = next->bytes - seen.bytes();
      if (count != 0 && text[count - 1] != '}') continue;
      seen.add(text.substr(0, count));
      text.remove_prefix(count);
      if (seen.hash() == next->hash && next->load_id.empty()) track.matches_.insert(*next);
    }
    seen.add(text);
    if (chunk.read_failure) return;
    static_cast<Piece&>(chunk) = {};
    chunk.text.clear();
  }
}

}  // namespace distributary
