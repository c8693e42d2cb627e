#include "stages/archive/input_paths.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <span>
#include <tuple>

#include "distributary/error.h"
#include "engine/base/names.h"
#include "engine/io/pipe_ends.h"
#include "stages/archive/folder_walk.h"
#include "stages/archive/local_tree.h"
#include "stages/archive/s3_tree.h"

namespace distributary {
namespace {

std::string as_folder(const std::string& path) { return path.ends_with('/') ? path : path + '/'; }

FoundFiles walk_glob(FileTree& tree, const std::string& glob) {
  const std::string folder(folder_in_path(fixed_start(glob)));
  return walk_folder(tree, folder, glob.substr(folder.size()));
}

FoundFiles find_s3_inputs(const std::string& argument, bool may_be_skipped) {
  if (std::optional<S3Object> object = find_named_object(argument, may_be_skipped))
    return {{{argument, std::move(object)}}};
  if (has_wildcard(argument)) return walk_glob(*make_s3_tree(std::string(fixed_start(argument))), argument);
  const std::string folder = as_folder(without_final_slashes(argument));
  return walk_folder(*make_s3_tree(folder), folder, "");
}

FoundFiles find_local_inputs(const std::string& argument) {
  if (argument == "-") return {{{argument}}};
  const std::unique_ptr<FileTree> tree = make_local_tree();
  FileTree::Entry entry = tree->look_up(argument);
  if (entry.file && entry.is_reachable) return {{std::move(*entry.file)}};
  if (entry.is_folder) return walk_folder(*tree, as_folder(argument), "");
  if (argument.find("://") != std::string::npos) {
    throw Error::data(
        {"cannot read a URL as input, unless it starts with s3://", "copy the files to this machine, or pipe them in"});
  }
  if (has_wildcard(argument)) return walk_glob(*tree, argument);
  std::ignore = access(argument.c_str(), F_OK);  // Sets errno.
  throw Error::io("open", argument);
}

Error no_input_files(const std::string& argument, std::span<const std::string> left_out) {
  const std::string cause = "no input files in " + argument;
  if (left_out.empty()) return Error::data({cause, "check the path; hidden files are only read when named"});
  const size_t shown = std::min(left_out.size(), size_t{3});
  return Error::data({fmt::format("{}, only markers, checksums or unfinished files: {}{}", cause,
                                  fmt::join(left_out.first(shown), ", "), shown < left_out.size() ? ", …" : ""),
                      "run again once their writer has finished, or name a file to read it as it is"});
}

}  // namespace

std::vector<InputFile> expand_inputs(const std::vector<InputItem>& items, std::vector<std::string>* left_out,
                                     bool may_be_skipped) {
  if (items.empty()) throw Error::configuration({"the list of inputs is empty", "name a file, or `-` for stdin"});
  std::vector<InputFile> files;
  std::set<std::string> not_read;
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
    FoundFiles found = is_in_s3(argument) ? find_s3_inputs(argument, may_be_skipped) : find_local_inputs(argument);
    if (found.files.empty() && !found.writer_has_finished) throw no_input_files(argument, found.left_out);
    std::ranges::move(found.files, std::back_inserter(files));
    not_read.insert(found.left_out.begin(), found.left_out.end());
  }
  if (left_out != nullptr) {
    for (const InputFile& file : files) not_read.erase(file.path);  // Another argument has named it.
    left_out->insert(left_out->end(), not_read.begin(), not_read.end());
  }
  return files;
}

}  // namespace distributary
