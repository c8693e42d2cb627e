// The Recognizer's rules for a file that repeats a known input without being it.
#include <fmt/core.h>

#include <algorithm>

#include "engine/json/strings.h"
#include "engine/table/history/places.h"
#include "engine/table/history/recognizer.h"

namespace distributary {
namespace {

Problem ambiguous_copy(const StampedFile& file, const std::string& other, bool is_certain) {
  return {fmt::format("this file {} the text of {}, and nothing shows whether it is a copy or a new input",
                      is_certain ? "repeats" : "seems to repeat", other),
          "set input.on_copy to skip, which loads only what follows the known text; or to load, which takes all of it",
          file.name};
}

}  // namespace

void Recognizer::by_repeat(Stranger& stranger) {
  Recognition& file = *stranger.recognition;
  const SimilarTexts* texts = texts_of(stranger.family);
  if (texts == nullptr) return;
  const FileText text = text_of(file.file, *texts);
  if (text.failure) throw Error(*text.failure);
  if (!text.outline.has_record()) return;  // It has just been replaced.
  for (const auto& [repeated, is_start] : texts->repeated_by(text)) {
    const bool is_same_place = place_of(repeated->path) == place_of(file.file.path);
    if (is_same_place && (repeated->path == file.file.path || !standing_file(*repeated))) continue;
    const std::optional<bool> repeats = is_start ? is_start_of(text, *repeated) : true;
    if (repeats != false) return judge_repeat(file, text, *repeated, repeats.has_value());
  }
}

void Recognizer::judge_repeat(Recognition& file, const FileText& text, const SimilarText& repeated, bool is_certain) {
  const KnownInput* input = is_provisional(repeated.input) ? nullptr : &history_.inputs[repeated.input];
  const auto skip_known_text = [&] {
    file.end = text.end;
    // It may go on otherwise than the input has since.
    const bool follows_input = input == nullptr || text.end.bytes <= repeated.end.bytes ||
                               repeated.end.bytes >= input->end.bytes || starts_with(*files_, file.file, input->end);
    if (follows_input && joins(file, repeated.input, Verdict::skipped_copy, repeated.path)) return;
    file.copied_to = repeated.end.bytes;
    start_input(file, Verdict::skipped_copy);
  };
  file.other = repeated.path;
  // The first format kept one mark for all files with one text, so this one may be as old as the one that it repeats.
  if (input != nullptr ? input->migrated_to != 0 && !input->is_finished : holder_of(repeated.input)->migrated_to != 0)
    file.migrated_to = std::min(text.end.bytes, repeated.end.bytes);
  if (place_of(repeated.path) == place_of(file.file.path)) return skip_known_text();
  if (rules_.takes_all() || rules_.on_copy == OnRepeat::load) return start_input(file, Verdict::loaded_copy);

  const std::vector<uint32_t> tables = input != nullptr ? tables_with(*input) : std::vector<uint32_t>();
  if (input != nullptr && tables.empty()) return start_input(file, Verdict::fresh);
  const bool has_keys =
      input != nullptr && std::ranges::all_of(tables, [&](uint32_t table) { return will_have_key(table); });
  if (has_keys && !is_certain) return start_input(file, Verdict::snapshot);
  if (rules_.on_copy == OnRepeat::skip) return skip_known_text();

  const std::optional<StampedFile>& standing = standing_file(repeated);
  if (has_keys && (standing || is_dated_after(file.file.path, repeated.path) ||
                   std::ranges::all_of(tables, [&](uint32_t own) { return is_latest_of(own, *input); })))
    return start_input(file, Verdict::snapshot);
  const TextOutline& shorter =
      text.end.bytes < repeated.end.bytes || !repeated.outline.has_record() ? text.outline : repeated.outline;
  const bool is_beside = holder_of(repeated.input) != nullptr ||
                         (standing && file_name_of(standing->path) != file_name_of(file.file.path));
  if (shorter.record_prefixes.size() < TextOutline::few_records && is_beside)
    return start_input(file, Verdict::small_repeat);

  file.problem = ambiguous_copy(file.file, repeated.path, is_certain);
  if (input != nullptr) {
    file.verdict = Verdict::stops_run;
  } else {
    file.unless_keyed = repeated.input;
    start_input(file, Verdict::snapshot);
  }
}

void Recognizer::by_edit(Recognition& file) {
  const SeenFile* seen = nullptr;
  for (const std::string& path : paths_of_place(file.file.path)) {
    seen = history_.file_at(path);
    if (seen != nullptr && (path == file.file.path ? !moved_.contains(seen->input) : !files_->find(path))) break;
    seen = nullptr;
  }
  if (seen == nullptr) return;
  const KnownInput& input = history_.inputs[seen->input];
  if (!input.outline.has_record()) {
    if (input.end.bytes != 0 && holds(file, *seen)) std::ignore = joins(file, input.input, Verdict::in_place, "");
    return;
  }
  // It may be about to be written anew, and must then still be known.
  if (file.file.stamp.size == 0) {
    file.verdict = Verdict::emptied;
    return;
  }
  if (rules_.takes_all() || !holds_an_end_of(*files_, file.file, input.outline)) return;

  std::string harm;
  std::string remedy = "rebuild the tables with mode: replace; or set input.on_edit to load or skip";
  for (const uint32_t table : rules_.on_edit == OnRepeat::load ? std::vector<uint32_t>() : tables_with(input)) {
    const std::string name = quote(history_.tables[table].stream);
    if (!will_have_key(table)) {
      harm = fmt::format("double rows in the table {}, which has no key", name);
      remedy.insert(0, "give the table a key, with manage_schema.primary_key; ");
    } else if (const KnownSegment* last = last_skipped_for(table);
               last != nullptr && history_.arrival_of(*last) > input.arrivals.front().rank) {
      harm = fmt::format("undo what the later {} did to the keys of the table {}", holder_of(last->input)->file.name,
                         name);
    }
    if (!harm.empty()) break;
  }
  if (harm.empty()) return start_input(file, Verdict::loaded_edit);
  const std::string cause = "this file was edited after it was loaded, and to load it again would " + harm;
  if (rules_.on_edit == OnRepeat::skip) {
    file.verdict = Verdict::skipped_edit;
    file.input = input.input;
    file.problem = {cause + "; so it is skipped", "mode: replace rebuilds the tables from the files as they are now",
                    file.file.name};
  } else {
    file.verdict = Verdict::stops_run;
    file.problem = {cause, remedy, file.file.name};
  }
}

// Those that have had some of it, or will have from this run.
std::vector<uint32_t> Recognizer::tables_with(const KnownInput& input) {
  std::vector<uint32_t> segments = input.segments_in(InputFiles::whole);
  segments.insert(segments.end(), input.inherited.begin(), input.inherited.end());
  NumberSet fed;
  for (const uint32_t number : segments) fed = fed.with(history_.segments[number].tables);
  tables_.look_up(fed);
  std::vector<uint32_t> tables;
  fed.for_each([&](uint32_t table) {
    const auto is_had = [&](uint32_t number) { return tables_[table].holdings.has(history_.segments[number]); };
    if (holder_of(input.input) != nullptr || std::ranges::any_of(segments, is_had)) tables.push_back(table);
  });
  return tables;
}

bool Recognizer::has_key(uint32_t table) const { return !rules_.appends && history_.tables[table].has_key; }

// The history learns of a key only from a load that uses it.
bool Recognizer::will_have_key(uint32_t table) const {
  return has_key(table) || (rules_.names_key && !rules_.appends && !history_.last_outcomes.contains(rules_.stages));
}

bool Recognizer::is_latest_of(uint32_t table, const KnownInput& input) const {
  const uint32_t last = history_.tables[table].fed_by.spans().back().last;
  return last < history_.old_marks.size() || history_.segments[last].input == input.input;
}

const KnownSegment* Recognizer::last_skipped_for(uint32_t table) {
  const auto [last, is_new] = last_skipped_.try_emplace(table);
  const NumberSet& fed_by = history_.tables[table].fed_by;
  for (std::optional<uint32_t> number = is_new ? fed_by.last_up_to(UINT32_MAX) : std::nullopt;
       number && *number >= history_.old_marks.size();
       number = *number == 0 ? std::nullopt : fed_by.last_up_to(*number - 1)) {
    if (holder_of(history_.segments[*number].input) != nullptr) return last->second = &history_.segments[*number];
  }
  return last->second;
}

}  // namespace distributary
