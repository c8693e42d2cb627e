// Decides what each of a run's files counts as: the table under "Loading again" in docs/tables.md.
//
// Every file is tried by one rule before any is tried by the next, since a rule may ask what became of other files.
// recognizer.cpp has the rules that find a known input, and repeat_rules.cpp those for copies and edits.
//
// Threads: any, while it holds the history's lock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/stage/load_rules.h"
#include "engine/table/history/migration.h"
#include "engine/table/history/recognition.h"
#include "engine/table/history/similar_texts.h"
#include "engine/table/history/table_states.h"

namespace distributary {

class Recognizer {
 public:
  // Recognizers whose new inputs meet in one run must differ in `part`.
  Recognizer(const History& history, TableStates& tables, const LoadRules& rules, uint32_t part);

  // Call it again for the files of a BATCH. The results live as long as it does.
  [[nodiscard]] std::vector<const Recognition*> recognize(const InputFiles& files, std::vector<StampedFile> listed);
  // Of the run's files, the one that holds the most of the input; null if none does.
  [[nodiscard]] const Recognition* holder_of(InputId input) const;
  [[nodiscard]] bool has_key(uint32_t table) const;

 private:
  // Its texts are indexed, and those of new inputs read, only when a file might repeat one.
  struct Family {
    std::vector<const SeenFile*> seen;
    std::vector<Recognition*> new_files;
    std::unique_ptr<SimilarTexts> texts;
    bool has_known = false;
  };
  // A file that is not at a known place, or holds other text there.
  struct Stranger {
    Recognition* recognition;
    FileStart start = {};
    Family* family = nullptr;
  };

  void by_stamp(Recognition& file);
  void by_load_id(Recognition& file);
  void by_inode(Recognition& file);
  void by_place(Recognition& file);
  void by_move(Stranger& stranger);
  void by_old_marks(Stranger& stranger);
  void date_among_migrated(const std::vector<Stranger>& strangers) const;
  void by_repeat(Stranger& stranger);
  void by_edit(Recognition& file);

  [[nodiscard]] bool holds(Recognition& file, const SeenFile& seen);
  [[nodiscard]] bool joins(Recognition& file, InputId input, Verdict verdict, const std::string& other);
  void inherit(Recognition& file, std::vector<uint32_t> segments) const;
  void start_input(Recognition& file, Verdict verdict);
  [[nodiscard]] Family* family_of(const Stranger& stranger);
  [[nodiscard]] SimilarTexts* texts_of(Family* family);
  [[nodiscard]] FileText text_of(const StampedFile& file, const SimilarTexts& texts) const;
  [[nodiscard]] const std::optional<StampedFile>& standing_file(const SimilarText& text);
  // Whether the file is the start of the text; nothing if that cannot be told.
  [[nodiscard]] std::optional<bool> is_start_of(const FileText& file, const SimilarText& text);
  [[nodiscard]] bool is_move(const StampedFile& file, const SimilarText& text);
  void judge_repeat(Recognition& file, const FileText& text, const SimilarText& repeated, bool is_certain);
  [[nodiscard]] std::vector<uint32_t> tables_with(const KnownInput& input);
  [[nodiscard]] bool will_have_key(uint32_t table) const;
  [[nodiscard]] bool is_latest_of(uint32_t table, const KnownInput& input) const;
  [[nodiscard]] const KnownSegment* last_skipped_for(uint32_t table);

  const History& history_;
  TableStates& tables_;
  const LoadRules& rules_;
  const InputFiles* files_ = nullptr;
  InputId next_input_;
  size_t pipes_ = 0;
  std::deque<Recognition> results_;
  std::unordered_map<std::string_view, const Recognition*> by_path_;
  std::unordered_map<InputId, Recognition*> holders_;
  std::set<InputId> moved_;
  std::optional<std::unordered_map<uint64_t, const SeenFile*>> by_inode_;
  std::optional<std::unordered_map<uint64_t, Family>> families_;
  std::map<std::pair<InputId, uint64_t>, std::optional<StampedFile>> standing_;
  std::map<uint32_t, const KnownSegment*> last_skipped_;
  Inheritance inheritance_;
};

}  // namespace distributary
