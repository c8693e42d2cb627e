#include "engine/table/history/history_log.h"

#include <fmt/core.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <new>

#include "engine/table/history/packing.h"

namespace distributary {
namespace {

constexpr int span_bits = 4;
constexpr uint64_t longest_span = uint64_t{1} << (4 * span_bits);
constexpr std::string_view blob_title = "distributary history ";

std::string blob_header() { return fmt::format("{}{}\n", blob_title, history_format); }

// How many entries the blob holds.
uint64_t span_of(uint64_t blob) {
  return std::min(longest_span, uint64_t{1} << (std::countr_zero(blob) / span_bits * span_bits));
}

std::string zstd_frame_of(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  frame.resize(size);
  return frame;
}

std::optional<std::string> content_of_frame(std::string_view frame) {
  constexpr uint64_t best_ratio = 1 << 16;  // That zstd has, with room to spare.
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size / best_ratio > frame.size()) return std::nullopt;
  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != size) return std::nullopt;
  return bytes;
}

}  // namespace

Error HistoryLog::damaged() const {
  return Error::data({"the history of loads is damaged",
                      "restore it from a backup; or remove it, and rebuild the tables with mode: replace", where()});
}

std::vector<std::string> HistoryLog::entries_in(uint64_t blob) {
  const std::optional<std::string> bytes = store_->get(blob);
  if (!bytes) return {};
  const std::string header = blob_header();
  if (!bytes->starts_with(header) && bytes->starts_with(blob_title)) {
    throw Error::data({"the history of loads is in a format that this release does not know",
                       "use the release that wrote it, or a later one", where()});
  }
  const std::string_view frame = std::string_view(*bytes).substr(std::min(header.size(), bytes->size()));
  auto entries = unpacked<std::vector<std::string>>(content_of_frame(frame).value_or(""));
  if (!entries || entries->size() != span_of(blob)) throw damaged();
  return std::move(*entries);
}

std::vector<HistoryEntry> HistoryLog::read_news() {
  std::vector<HistoryEntry> news;
  for (uint64_t span = length_ == 0 ? longest_span : 1; span != 0;) {
    const std::vector<std::string> entries = entries_in(length_ + span);
    if (entries.empty()) {
      span >>= span_bits;
      continue;
    }
    for (auto bytes = entries.end() - static_cast<ptrdiff_t>(span); bytes != entries.end(); ++bytes) {
      std::optional<HistoryEntry> entry = unpacked<HistoryEntry>(*bytes);
      if (!entry) throw damaged();
      news.push_back(std::move(*entry));
    }
    length_ += span;
  }
  return news;
}

bool HistoryLog::append(const HistoryEntry& entry) {
  const uint64_t blob = length_ + 1;
  std::vector<std::string> entries{packed(entry)};  // The latest first, until they are all there.
  while (entries.size() < span_of(blob)) {
    std::vector<std::string> earlier = entries_in(blob - entries.size());
    if (earlier.empty()) throw damaged();
    std::move(earlier.rbegin(), earlier.rend(), std::back_inserter(entries));
  }
  std::ranges::reverse(entries);
  if (!store_->put_if_absent(blob, blob_header() + zstd_frame_of(packed(entries)))) return false;
  length_ = blob;
  return true;
}

}  // namespace distributary
