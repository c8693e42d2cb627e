// Texts that agree up to the end of their first record, indexed so that a file is compared with few of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/table/history/entry.h"
#include "engine/table/history/file_text.h"

namespace distributary {

struct SimilarText {
  InputId input;
  TextPoint end;
  TextOutline outline;
  std::string path;  // Where it was seen, and how.
  FileStamp stamp;
};

struct Repeat {
  const SimilarText* text;
  bool is_start;  // The file seems to be the start of that text. Otherwise it starts with it.
};

class SimilarTexts {
 public:
  // In order of arrival. This ends the life of every Repeat.
  void add(SimilarText text);
  // At which a file must be hashed, in order.
  [[nodiscard]] std::vector<uint64_t> lengths(uint64_t up_to) const;
  // The latest few of the texts that the file repeats, the latest first.
  [[nodiscard]] std::vector<Repeat> repeated_by(const FileText& file) const;
  // The same of those that had its file name or its time. It forgets those that are taken.
  [[nodiscard]] std::vector<Repeat> namesakes(const StampedFile& file, const FileText& text,
                                              const std::function<bool(InputId)>& is_taken);

 private:
  using Members = std::vector<uint32_t>;

  [[nodiscard]] std::vector<Repeat> repeats_among(const Members& members, const FileText& file) const;

  std::vector<SimilarText> texts_;
  std::map<uint64_t, std::unordered_map<uint64_t, Members>> by_end_;
  std::unordered_map<uint32_t, Members> by_prefix_;
  std::unordered_map<uint64_t, Members> by_name_or_time_;
};

}  // namespace distributary
