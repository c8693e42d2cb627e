#include "engine/table/history/recognizer.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "engine/base/at_once.h"
#include "engine/base/hash.h"
#include "engine/base/present.h"
#include "engine/table/history/places.h"

namespace distributary {
namespace {

uint64_t family_key(uint32_t first_prefix, std::string_view path, InputFormat format) {
  return first_prefix + (format == InputFormat::singer ? 0 : hash_of(folder_columns_of(path)));
}

// A file that cannot be read stops the run at its turn: as a new input, it might double rows.
void unless_decided(Recognition& file, const auto& rule) {
  if (file.verdict != Verdict::open) return;
  try {
    rule();
  } catch (const Error& error) {
    file.verdict = Verdict::stops_run;
    file.problem = error.at(file.file.name).problems().front();
  }
}

}  // namespace

Recognizer::Recognizer(const History& history, TableStates& tables, const LoadRules& rules, uint32_t part)
    : history_(history),
      tables_(tables),
      rules_(rules),
      next_input_((InputId{part} + 1) << 32),
      inheritance_(history) {}

const Recognition* Recognizer::holder_of(InputId input) const {
  const auto holder = holders_.find(input);
  return holder != holders_.end() ? holder->second : nullptr;
}

std::vector<const Recognition*> Recognizer::recognize(const InputFiles& files, std::vector<StampedFile> listed) {
  files_ = &files;
  std::vector<const Recognition*> results;
  std::vector<Stranger> strangers;
  for (StampedFile& file : listed) {
    Recognition& result = results_.emplace_back(Recognition{std::move(file)});
    results.push_back(&result);
    result.file.path.empty() ? by_load_id(result) : by_stamp(result);
    if (result.verdict == Verdict::open) strangers.push_back({&result});
  }
  const std::vector<Stranger> looked_into = strangers;
  const auto try_rule = [&](const auto& rule) {
    for (Stranger& stranger : strangers) unless_decided(*stranger.recognition, [&] { rule(stranger); });
    std::erase_if(strangers, [](const Stranger& stranger) { return stranger.recognition->verdict != Verdict::open; });
  };
  try_rule([&](Stranger& stranger) { by_inode(*stranger.recognition); });
  try_rule([&](Stranger& stranger) { by_place(*stranger.recognition); });
  if (results_.size() > 1 || !history_.inputs.empty()) {
    for_each_at_once(strangers.size(),
                     [&](size_t at) { strangers[at].start = FileStart::of(files, strangers[at].recognition->file); });
  }
  try_rule([&](Stranger& stranger) { by_move(stranger); });
  try_rule([&](Stranger& stranger) { by_old_marks(stranger); });
  try_rule([&](Stranger& stranger) {
    Recognition& file = *stranger.recognition;
    by_repeat(stranger);
    if (file.verdict == Verdict::open) by_edit(file);
    if (file.verdict == Verdict::open) start_input(file, Verdict::fresh);
    if (stranger.family != nullptr && file.input && holder_of(*file.input) == &file)
      stranger.family->new_files.push_back(&file);
  });
  date_among_migrated(looked_into);
  for (const Stranger& stranger : looked_into) std::ignore = require_same_file(files, stranger.recognition->file);
  return results;
}

void Recognizer::by_stamp(Recognition& file) {
  const SeenFile* seen = history_.file_at(file.file.path);
  const bool is_unchanged = seen != nullptr && file.file.stamp.is_unchanged_from(seen->stamp);
  if (!by_path_.emplace(file.file.path, &file).second) {
    file.verdict = Verdict::named_twice;
    if (is_unchanged) file.input = seen->input;
  } else if (is_unchanged) {
    file.end = seen->end;
    unless_decided(file, [&] { std::ignore = joins(file, seen->input, Verdict::unchanged, ""); });
  }
}

void Recognizer::by_load_id(Recognition& file) {
  file.verdict = Verdict::pipe;
  if (!rules_.load_id) return;
  const std::string load_id = ++pipes_ == 1 ? *rules_.load_id : fmt::format("{}#{}", *rules_.load_id, pipes_);
  file.other = std::string(load_id_scheme) + load_id;
  const SeenFile* seen = history_.file_at(file.other);
  if (seen != nullptr && (rules_.replaces || !tables_with(history_.inputs[seen->input]).empty())) {
    file.input = seen->input;
  } else {
    file.input = next_input_++;
    if (seen == nullptr) inherit(file, inheritance_.of_load_id(load_id));
  }
}

// This comes before the place, where a rotated log may happen to start like the one that it replaces.
void Recognizer::by_inode(Recognition& file) {
  const FileStamp& stamp = file.file.stamp;
  if (stamp.born == 0) return;
  if (!by_inode_) {
    by_inode_.emplace();
    for (const SeenFile& seen : history_.files) {
      if (history_.inputs[seen.input].last_file == &seen) (*by_inode_)[seen.stamp.inode] = &seen;
    }
  }
  const auto found = by_inode_->find(stamp.inode);
  if (found == by_inode_->end()) return;
  const SeenFile& seen = *found->second;
  if (!stamp.has_inode_of(seen.stamp) || seen.path == file.file.path) return;
  if (const std::optional<StampedFile> there = files_->find(seen.path); there && there->stamp.has_inode_of(stamp))
    return;
  if (const Recognition* holder = holder_of(seen.input)) {
    if (holder->file.path == seen.path) throw replaced_while_read(holder->file.name);
    return;
  }
  if (holds(file, seen) && joins(file, seen.input, Verdict::moved, seen.path)) moved_.insert(seen.input);
}

void Recognizer::by_place(Recognition& file) {
  for (const std::string& path : paths_of_place(file.file.path)) {
    const SeenFile* seen = history_.file_at(path);
    if (seen == nullptr || moved_.contains(seen->input) || !history_.inputs[seen->input].outline.has_record()) continue;
    if (!holds(file, *seen) || !joins(file, seen->input, Verdict::in_place, path)) continue;
    file.has_moved = path != file.file.path && !files_->find(path);
    return;
  }
}

void Recognizer::by_move(Stranger& stranger) {
  Recognition& file = *stranger.recognition;
  if (stranger.start.failure) throw Error(*stranger.start.failure);
  file.has_record = stranger.start.first_prefix.has_value();
  stranger.family = family_of(stranger);
  if (stranger.family == nullptr || !stranger.family->has_known) return;
  SimilarTexts* texts = texts_of(stranger.family);
  const FileText text = text_of(file.file, *texts);
  const auto is_taken = [&](InputId input) { return holder_of(input) != nullptr; };
  for (const std::vector<Repeat>& repeats : {texts->namesakes(file.file, text, is_taken), texts->repeated_by(text)}) {
    for (const auto& [repeated, is_start] : repeats) {
      if (is_taken(repeated->input) || repeated->end != history_.inputs[repeated->input].end) continue;
      if (!is_move(file.file, *repeated) || (is_start && is_start_of(text, *repeated) != true)) continue;
      if (!text.failure) file.end = text.end;
      const bool has_left = !standing_file(*repeated);
      if (!joins(file, repeated->input, Verdict::moved, repeated->path)) return;
      file.has_moved = has_left;
      if (has_left) moved_.insert(repeated->input);
      return;
    }
  }
}

bool Recognizer::is_move(const StampedFile& file, const SimilarText& text) {
  if (file.path == text.path) return false;
  const bool is_same_file =
      file.stamp.has_inode_of(text.stamp) || (file.stamp.modified != 0 && file.stamp.modified == text.stamp.modified);
  const bool is_retry = file_name_of(file.path) == file_name_of(text.path) && !history_.inputs[text.input].is_finished;
  // What a failed load has fetched may still lie where it was.
  if (is_retry) return true;
  const auto is_there = [&](const std::string& path) { return files_->find(path).has_value(); };
  // Not every log is made anew when it is rotated.
  const bool is_rotated =
      is_rotated_from(file.path, text.path) &&
      (extends_name_of(file.path, text.path) || std::ranges::any_of(paths_of_place(text.path), is_there));
  return (is_same_file || is_rotated) && !standing_file(text);
}

void Recognizer::inherit(Recognition& file, std::vector<uint32_t> segments) const {
  file.inherited = std::move(segments);
  for (const uint32_t segment : file.inherited)
    file.migrated_to = std::max(file.migrated_to, history_.old_marks[segment].bytes);
}

void Recognizer::by_old_marks(Stranger& stranger) {
  Recognition& file = *stranger.recognition;
  inherit(file, inheritance_.of_file(*files_, file.file));
  if (file.inherited.empty()) return;
  start_input(file, Verdict::migrated);
  if (stranger.family != nullptr) stranger.family->new_files.push_back(&file);
}

// The first format kept no mark for a file that gave no row. Its SCHEMAs and its STATE must keep their turn.
void Recognizer::date_among_migrated(const std::vector<Stranger>& strangers) const {
  const Recognition* next_migrated = nullptr;
  for (const Stranger& stranger : strangers | std::views::reverse) {
    Recognition& file = *stranger.recognition;
    if (file.verdict == Verdict::migrated) next_migrated = &file;
    if (next_migrated == nullptr || file.verdict != Verdict::fresh) continue;
    const uint64_t modified = file.file.stamp.modified;
    if (!file.has_record || (modified != 0 && modified <= next_migrated->file.stamp.modified))
      file.migrated_to = FileText::of(*files_, file.file, {}).end.bytes;
  }
}

bool Recognizer::holds(Recognition& file, const SeenFile& seen) {
  const TextPoint& known = history_.inputs[seen.input].end;
  const FileText text = FileText::of(*files_, file.file, {known.bytes});
  // Another file may have brought more of the input than this one ever had.
  const bool has_text = text.passes(known) || (!text.failure && text.end == seen.end);
  if (!has_text && text.failure && text.end.bytes < known.bytes) throw Error(*text.failure);
  if (has_text && !text.failure) file.end = text.end;
  return has_text;
}

// False if another of the run's files has the input, and the two go on differently.
bool Recognizer::joins(Recognition& file, InputId input, Verdict verdict, const std::string& other) {
  Recognition*& holder = holders_.try_emplace(input, &file).first->second;
  if (holder != &file) {
    for (Recognition* either : {holder, &file}) {
      if (either->end) continue;
      const FileText text = FileText::of(*files_, either->file, {});
      if (text.failure) throw Error(*text.failure);
      either->end = text.end;
    }
    const bool is_longer = present(file.end).bytes > present(holder->end).bytes;
    const TextPoint common = is_longer ? present(holder->end) : present(file.end);
    const bool is_known = !is_provisional(input) && common.bytes <= history_.inputs[input].end.bytes;
    if (!is_known && file.end != holder->end && !starts_with(*files_, is_longer ? file.file : holder->file, common)) {
      file.end.reset();
      return false;
    }
    file.inherited = holder->inherited;
    file.copied_to = holder->copied_to;
    file.migrated_to = holder->migrated_to;
    if (is_longer) holder = &file;
  }
  file.input = input;
  file.verdict = verdict;
  file.other = other;
  file.has_moved = verdict == Verdict::moved;
  return true;
}

void Recognizer::start_input(Recognition& file, Verdict verdict) {
  file.verdict = verdict;
  file.input = next_input_++;
  holders_.emplace(*file.input, &file);
}

Recognizer::Family* Recognizer::family_of(const Stranger& stranger) {
  if (!stranger.start.first_prefix) return nullptr;
  if (!families_) {
    families_.emplace();
    for (const SeenFile& seen : history_.files) {
      const KnownInput& input = history_.inputs[seen.input];
      const bool is_current = input.last_file == &seen || history_.file_at(seen.path) == &seen;
      if (!is_current || !input.outline.has_record() || seen.path.starts_with(load_id_scheme)) continue;
      Family& family = (*families_)[family_key(input.outline.record_prefixes[0], seen.path, files_->format())];
      family.seen.push_back(&seen);
      family.has_known = true;
    }
  }
  return &(*families_)[family_key(*stranger.start.first_prefix, stranger.recognition->file.path, files_->format())];
}

SimilarTexts* Recognizer::texts_of(Family* family) {
  if (family == nullptr || (!family->texts && family->seen.empty() && family->new_files.empty())) return nullptr;
  if (!family->texts) family->texts = std::make_unique<SimilarTexts>();
  std::ranges::stable_sort(family->seen, {}, &SeenFile::input);
  for (const SeenFile* seen : std::exchange(family->seen, {})) {
    const KnownInput& input = history_.inputs[seen->input];
    const bool has_less = seen->end && seen->end->bytes < input.end.bytes;
    if (has_less) family->texts->add({seen->input, *seen->end, {}, seen->path, seen->stamp});
    if (!has_less || input.last_file == seen)
      family->texts->add({seen->input, input.end, input.outline, seen->path, seen->stamp});
  }
  for (Recognition* file : std::exchange(family->new_files, {})) {
    FileText text = FileText::of(*files_, file->file, {});
    if (!text.failure) file->end = text.end;
    family->texts->add({file->input.value_or(0), text.end, std::move(text.outline), file->file.path, file->file.stamp});
  }
  return family->texts.get();
}

FileText Recognizer::text_of(const StampedFile& file, const SimilarTexts& texts) const {
  const uint64_t likely_bound = place_of(file.path) == file.path ? file.stamp.size : nowhere;
  FileText text = FileText::of(*files_, file, texts.lengths(likely_bound));
  return text.end.bytes > likely_bound ? FileText::of(*files_, file, texts.lengths(text.end.bytes)) : text;
}

const std::optional<StampedFile>& Recognizer::standing_file(const SimilarText& text) {
  const auto [standing, is_new] = standing_.try_emplace({text.input, text.end.bytes});
  if (const Recognition* holder = holder_of(text.input)) return standing->second = holder->file;
  for (const std::string& path : is_new ? paths_of_place(text.path) : std::vector<std::string>()) {
    std::optional<StampedFile> file = files_->find(path);
    if (file && (file->stamp.is_unchanged_from(text.stamp) || starts_with(*files_, *file, text.end)))
      return standing->second = std::move(file);
  }
  return standing->second;
}

std::optional<bool> Recognizer::is_start_of(const FileText& file, const SimilarText& text) {
  if (file.outline.record_prefixes.back() == short_hash(file.end)) return true;
  if (!is_provisional(text.input)) {
    const KnownInput& input = history_.inputs[text.input];
    for (const uint32_t number : input.segments_in({file.end.bytes - 1, file.end.bytes})) {
      if (const TextPoint& point = history_.segments[number].to; point.bytes == file.end.bytes)
        return point == file.end;
    }
  }
  const std::optional<StampedFile>& standing = standing_file(text);
  return standing ? std::optional(starts_with(*files_, *standing, file.end)) : std::nullopt;
}

}  // namespace distributary
