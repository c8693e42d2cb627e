// Tells how much of an input a table has already, by comparing the input's text with the table's marks.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/hash.h"
#include "engine/stage/chunk.h"
#include "engine/table/mark.h"

namespace distributary {

// The hash of a growing text, at chosen lengths.
class TextHash {
 public:
  TextHash() { XXH3_64bits_reset(&state_); }

  void add(std::string_view text);
  [[nodiscard]] uint64_t bytes() const { return bytes_; }
  [[nodiscard]] uint64_t hash() const { return XXH3_64bits_digest(&state_); }
  [[nodiscard]] uint64_t head() const { return head_; }

 private:
  XXH3_state_t state_;
  uint64_t bytes_ = 0;
  uint64_t head_ = 0;
};

// One file, or one pipe with a load id, as it is read.
class Track {
 public:
  // `earlier` holds the marks of this load id, which the text must pass through.
  Track(const Input& input, std::string load_id, std::set<Mark::Key> earlier);

  // These four are the emitter's.
  [[nodiscard]] uint64_t bytes() const { return text_->bytes(); }
  // Takes a chunk's text, of which the first `well_formed` bytes end with a message, and gives the mark there.
  const Mark& read(std::string_view text, size_t well_formed);
  void note_rejection(uint64_t position);
  // The mark of the whole input. No text may follow.
  const Mark& finish();

 private:
  friend class Progress;

  void add(std::string_view text);
  [[nodiscard]] Error other_text() const;

  std::unique_ptr<TextHash> text_ = std::make_unique<TextHash>();
  Mark mark_;
  std::set<Mark::Key> earlier_;

  const std::string load_id_;
  const Input::Reopen reopen_;
  std::set<Mark::Key> matches_;  // The known marks that lie on this text.
  size_t marks_compared_ = 0;
  std::optional<uint64_t> head_;  // As its marks have it, once that is certain.
};

// Threads: any.
class Progress {
 public:
  void learn(const Mark& mark);
  void learn_own(Track& track, const Mark& mark);
  [[nodiscard]] std::set<Mark::Key> with_load_id(const std::string& load_id) const;
  // Those of `marks` that lie on the track's text, nearest first. It may read the file again to tell.
  [[nodiscard]] std::vector<Mark::Key> matches(Track& track, const Marks& marks);

 private:
  [[nodiscard]] uint64_t furthest_candidate(const Track& track) const;
  void compare(Track& track) const;

  mutable std::recursive_mutex mutex_;
  std::set<Mark::Key> known_;
  std::map<uint64_t, std::set<Mark::Key>> of_files_by_head_;
};

}  // namespace distributary
