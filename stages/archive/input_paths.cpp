#include "stages/archive/input_paths.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "distributary/error.h"
#include "engine/base/names.h"
#include "engine/io/pipe_ends.h"
#include "stages/archive/s3_inputs.h"

namespace distributary {
namespace {

namespace fs = std::filesystem;

using LocalFiles = std::map<std::string, std::optional<struct stat>>;

// A path that has none is taken for a file, and opening it will say what is wrong.
std::optional<struct stat> status_of(const fs::path& path) {
  struct stat status{};
  return stat(path.empty() ? "." : path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

std::vector<fs::path> names_in(const fs::path& folder) {
  std::vector<fs::path> names;
  std::error_code failure;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, failure);
       !failure && entry != fs::directory_iterator(); entry.increment(failure)) {
    names.push_back(entry->path().filename());
  }
  errno = failure.value();
  if (failure) throw Error::io("list", folder.string());
  return names;
}

class Finder {
 public:
  explicit Finder(const fs::path& pattern) : parts_(pattern.begin(), pattern.end()) {}

  void add_matches(const fs::path& base, size_t part) {
    if (part == parts_.size() || parts_[part].empty()) return add_all(base);
    const std::string& pattern = parts_[part].native();
    if (!has_wildcard(pattern)) {
      std::error_code absent;
      if (fs::exists(base / pattern, absent)) add_matches(base / pattern, part + 1);
      return;
    }
    if (const std::optional<struct stat> status = status_of(base); !status || !S_ISDIR(status->st_mode)) return;
    if (pattern == "**") add_matches(base, part + 1);
    for (const fs::path& name : names_in(base)) {
      if (is_hidden(name) && !is_hidden(pattern)) continue;
      if (pattern != "**") {
        if (matches_glob(pattern, name.native())) add_matches(base / name, part + 1);
      } else if (!fs::is_symlink(base / name)) {
        add_matches(base / name, part);
      }
    }
  }

  void add_all(const fs::path& path) {
    if (const std::optional<struct stat> status = status_of(path); !status || !S_ISDIR(status->st_mode)) {
      files_.emplace(path, status);
    } else if (folders_.insert(fs::canonical(path.empty() ? "." : path)).second) {  // A link may lead back up.
      std::vector<fs::path> names = names_in(path);
      std::ranges::sort(names);
      for (const fs::path& name : names) {
        if (!is_hidden(name)) add_all(path / name);
      }
    }
  }

  [[nodiscard]] LocalFiles take_files() { return std::move(files_); }

 private:
  std::vector<fs::path> parts_;
  LocalFiles files_;
  std::set<fs::path> folders_;
};

LocalFiles find_local_inputs(const std::string& argument) {
  if (argument == "-") return {{argument, std::nullopt}};
  std::error_code failure;
  Finder finder(argument);
  if (fs::exists(fs::status(argument, failure))) {
    finder.add_all(argument);
  } else if (argument.find("://") != std::string::npos) {
    throw Error::data(
        {"cannot read a URL as input, unless it starts with s3://", "copy the files to this machine, or pipe them in"});
  } else if (has_wildcard(argument)) {
    finder.add_matches({}, 0);
  } else {
    errno = failure.value();
    throw Error::io("open", argument);
  }
  return finder.take_files();
}

}  // namespace

std::vector<InputFile> expand_inputs(const std::vector<InputItem>& items) {
  if (items.empty()) throw Error::configuration({"the list of inputs is empty", "name a file, or `-` for stdin"});
  std::vector<InputFile> files;
  for (const InputItem& item : items) {
    if (const auto* memory = std::get_if<Memory>(&item)) {
      files.push_back({.path = memory->name, .in_memory = memory->bytes});
      continue;
    }
    if (const auto* pipe = std::get_if<Pipe>(&item)) {
      files.push_back({.path = pipe->ends().reading.name(), .pipe = *pipe});
      continue;
    }
    const auto& argument = std::get<std::string>(item);
    const size_t before = files.size();
    if (is_in_s3(argument)) {
      for (const S3Object& object : find_s3_inputs(argument)) files.push_back({object.location, object});
    } else {
      for (const auto& [path, status] : find_local_inputs(argument)) files.push_back({.path = path, .status = status});
    }
    if (files.size() == before) {
      throw Error::data({"no input files in " + argument, "check the path; hidden files are only read when named"});
    }
  }
  return files;
}

}  // namespace distributary
