#include "distributary/error.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <system_error>
#include <utility>

namespace distributary {
namespace {

std::string remedy_for(int code) {
  switch (code) {
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
      return "check the path; a relative one starts at the working folder";
    case EACCES:
    case EPERM:
    case EROFS:
      return "check the permissions of the file and its folder";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return "free some space, or write somewhere else, and run again";
    case EPIPE:
      return "the program reading the output stopped early; see its messages";
    case EMFILE:
      return "raise the open-file limit (ulimit -n) or lower --threads";
    default:
      return "fix the cause and run again";
  }
}

}  // namespace

Position Problem::position() const {
  Position position{place};
  for (int part = 0; part < 2; ++part) {
    if (access(position.file.c_str(), F_OK) == 0) break;  // A name may itself end so, as `09:30:00` does.
    const size_t colon = position.file.find_last_not_of("0123456789");
    if (colon == std::string::npos || colon + 1 == position.file.size() || position.file[colon] != ':') break;
    position.column = position.line;
    std::from_chars(position.file.data() + colon + 1, position.file.data() + position.file.size(), position.line);
    position.file.resize(colon);
  }
  return position;
}

std::string Problem::render(std::string_view severity) const {
  std::string text = fmt::format("{}: {}: {}", place.empty() ? "distributary" : place, severity, cause);
  if (!remedy.empty()) text += "\n  help: " + remedy;
  return text;
}

Error::Error(Blame blame, std::vector<Problem> problems) : blame_(blame), problems_(std::move(problems)) {
  for (const Problem& problem : problems_) text_ += (text_.empty() ? "" : "\n") + problem.render("error");
}

Error Error::data(Problem problem) { return {Blame::data, {std::move(problem)}}; }

Error Error::configuration(Problem problem) { return {Blame::configuration, {std::move(problem)}}; }

Error Error::io(std::string_view action, std::string_view path) {
  const int code = errno;
  return data({fmt::format("cannot {} {}: {}", action, path, std::generic_category().message(code)), remedy_for(code)});
}

Error Error::at(const std::string& place) const {
  std::vector<Problem> placed = problems_;
  for (Problem& problem : placed) {
    if (problem.place.empty()) problem.place = place;
  }
  return {blame_, std::move(placed)};
}

}  // namespace distributary
