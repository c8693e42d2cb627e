#include "engine/table/history/similar_texts.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/base/hash.h"
#include "engine/table/history/places.h"

namespace distributary {
namespace {

void add_latest_few(const std::vector<uint32_t>& members, std::vector<uint32_t>& to) {
  constexpr size_t few = 8;
  std::copy_n(members.rbegin(), std::min(members.size(), few), std::back_inserter(to));
}

}  // namespace

void SimilarTexts::add(SimilarText text) {
  const auto member = static_cast<uint32_t>(texts_.size());
  by_end_[text.end.bytes][text.end.hash].push_back(member);
  for (const uint32_t prefix : text.outline.record_prefixes) by_prefix_[prefix].push_back(member);
  for (const uint32_t prefix : text.outline.doubling_prefixes) by_prefix_[prefix].push_back(member);
  if (!is_provisional(text.input)) {
    by_name_or_time_[hash_of(file_name_of(text.path))].push_back(member);
    by_name_or_time_[text.stamp.modified].push_back(member);
  }
  texts_.push_back(std::move(text));
}

std::vector<uint64_t> SimilarTexts::lengths(uint64_t up_to) const {
  std::vector<uint64_t> lengths;
  for (auto end = by_end_.begin(); end != by_end_.end() && end->first <= up_to; ++end) lengths.push_back(end->first);
  return lengths;
}

std::vector<Repeat> SimilarTexts::repeated_by(const FileText& file) const {
  Members members;
  for (const TextPoint& point : file.points) {
    const auto& by_hash = by_end_.at(point.bytes);
    if (const auto same = by_hash.find(point.hash); same != by_hash.end()) add_latest_few(same->second, members);
  }
  for (const std::vector<uint32_t>* prefixes : {&file.outline.record_prefixes, &file.outline.doubling_prefixes}) {
    const auto same = prefixes->empty() ? by_prefix_.end() : by_prefix_.find(prefixes->back());
    if (same != by_prefix_.end()) add_latest_few(same->second, members);
  }
  std::ranges::sort(members, std::greater());
  members.erase(std::ranges::unique(members).begin(), members.end());
  return repeats_among(members, file);
}

std::vector<Repeat> SimilarTexts::namesakes(const StampedFile& file, const FileText& text,
                                            const std::function<bool(InputId)>& is_taken) {
  Members members;
  for (const uint64_t sign : {hash_of(file_name_of(file.path)), file.stamp.modified}) {
    const auto same = by_name_or_time_.find(sign);
    if (same == by_name_or_time_.end()) continue;
    while (!same->second.empty() && is_taken(texts_[same->second.back()].input)) same->second.pop_back();
    add_latest_few(same->second, members);
  }
  return repeats_among(members, text);
}

std::vector<Repeat> SimilarTexts::repeats_among(const Members& members, const FileText& file) const {
  std::vector<Repeat> repeats;
  for (const uint32_t member : members) {
    const SimilarText& text = texts_[member];
    const bool is_shorter = file.end.bytes < text.end.bytes;
    if (is_shorter ? !file.failure && file.outline.may_start(text.outline) : file.passes(text.end))
      repeats.push_back({&text, is_shorter});
  }
  return repeats;
}

}  // namespace distributary
