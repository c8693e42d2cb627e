#include "stages/archive/folder_walk.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <unordered_set>
#include <utility>

#include "engine/base/names.h"
#include "stages/archive/file_order.h"
#include "stages/archive/job_commits.h"
#include "stages/archive/side_files.h"

namespace distributary {
namespace {

class FolderWalk {
 public:
  FolderWalk(FileTree& tree, const std::filesystem::path& glob)
      : tree_(tree), patterns_(glob.begin(), glob.end()), spark_logs_(tree) {
    std::erase(patterns_, "");
  }

  // Adds what the patterns from `step` on match in `folder`. After the last of them, that is everything.
  void visit(const std::string& folder, size_t step) {
    if (step >= patterns_.size()) {
      if (whole_folders_.insert(tree_.identity(folder)).second) visit_names(folder, "", step);  // A link may lead up.
    } else if (patterns_[step] == "**") {
      visit(folder, step + 1);
      if (step + 1 < patterns_.size()) visit_folders(folder, step);
    } else if (has_wildcard(patterns_[step])) {
      visit_names(folder, patterns_[step], step + 1);
    } else {
      FileTree::Entry entry = tree_.look_up(folder + patterns_[step]);
      if (entry.is_folder) visit(folder + patterns_[step] + '/', step + 1);
      if (entry.file && entry.is_reachable && step + 1 == patterns_.size()) add(std::move(*entry.file));
    }
  }

  [[nodiscard]] FoundFiles result() && {
    std::vector<std::string_view> paths;
    paths.reserve(files_.size());
    for (const InputFile& file : files_) paths.emplace_back(file.path);
    FoundFiles found{
        .left_out = {left_out_.begin(), left_out_.end()},
        .writer_has_finished = shown_.contains(WriterState::finished) && !shown_.contains(WriterState::unfinished)};
    found.files.reserve(files_.size());
    for (const size_t index : reading_order(paths, [&](const std::string& path) { return tree_.has_file(path); }))
      found.files.push_back(std::move(files_[index]));
    return found;
  }

 private:
  // A glob with `**` can reach a file in two ways.
  void add(InputFile file) {
    if (added_.insert(file.path).second) files_.push_back(std::move(file));
  }

  // An empty `pattern` matches every name.
  void visit_names(const std::string& folder, std::string_view pattern, size_t next_step) {
    const std::vector<std::string> names = tree_.names_in(folder);
    std::optional<DatabricksMarkers> markers;
    for (const std::string& name : names) {
      if (!pattern.empty() && (!matches_glob(pattern, name) || (is_hidden(name) && !is_hidden(pattern)))) continue;
      FileTree::Entry entry = tree_.look_up(folder + name);
      if (entry.is_folder && admits(folder, name, true, pattern)) visit(folder + name + '/', next_step);
      if (!entry.file || next_step < patterns_.size() || !admits(folder, name, false, pattern)) continue;
      if (!markers) markers.emplace(folder, names);
      if (markers->disown(name, pattern) || spark_logs_.disown(folder, name)) {
        left_out_.insert(folder + name);
      } else {
        add(std::move(*entry.file));
      }
    }
  }

  // Takes `**` one folder deeper.
  void visit_folders(const std::string& folder, size_t step) {
    for (const std::string& name : tree_.names_in(folder)) {
      const std::string path = folder + name;
      if (!tree_.look_up(path).is_folder || tree_.is_link(path)) continue;
      if (admits(folder, name, true, "")) visit(path + '/', step);
    }
  }

  // Notes a side file that `pattern` does not ask for.
  bool admits(const std::string& folder, const std::string& name, bool is_folder, std::string_view pattern) {
    const std::optional<SideFile> side = as_side_file(name, is_folder);
    if (!side) return !is_hidden(name) || is_hidden(pattern);
    if (!pattern.empty() && asks_for(pattern, name, *side)) return true;
    if (is_folder && is_asked_for_later(name, *side)) return false;
    left_out_.insert(folder + name + (is_folder ? "/" : ""));
    shown_.insert(side->shows);
    return false;
  }

  // In `**/_temporary/*`, the folder that `**` passes by is entered at the next step.
  [[nodiscard]] bool is_asked_for_later(const std::string& name, const SideFile& side) const {
    return std::ranges::adjacent_find(patterns_, [&](const std::string& first, const std::string& next) {
             return first == "**" && matches_glob(next, name) && asks_for(next, name, side);
           }) != patterns_.end();
  }

  FileTree& tree_;
  std::vector<std::string> patterns_;  // One for each level.
  SparkSinkLogs spark_logs_;
  std::set<std::string> whole_folders_;
  std::vector<InputFile> files_;
  std::unordered_set<std::string> added_;
  std::set<std::string> left_out_;
  std::set<WriterState> shown_;
};

}  // namespace

FoundFiles walk_folder(FileTree& tree, const std::string& folder, const std::string& glob) {
  FolderWalk walk(tree, glob);
  walk.visit(folder, 0);
  return std::move(walk).result();
}

}  // namespace distributary
