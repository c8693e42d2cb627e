#include "graphs/export/lakefs_event.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/io/file.h"
#include "engine/json/strings.h"

namespace distributary {

LakefsRef read_lakefs_event(const std::string& path) {
  const File file = path == "-" ? File::borrow(STDIN_FILENO, "stdin") : File(path, O_RDONLY);
  const Json event = Json::parse(file.read_all(size_t{16} << 20)).value_or(Json());
  const auto first_of = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (event[name].is(Kind::string) && !event[name].text().empty()) return event[name].text();
    }
    throw Error::configuration({fmt::format("the event has no {}", *names.begin()),
                                "pass the JSON body of a lakeFS webhook as it came", file.name()});
  };
  const std::string type = first_of({"event_type"});
  if (!type.starts_with("post-")) {
    throw Error::configuration({fmt::format("the event {} comes before there is a commit to export", quote(type)),
                                "use post-commit, post-merge, post-create-branch or post-create-tag", file.name()});
  }
  if (type.starts_with("post-delete-")) return {first_of({"repository_id"}), "", ""};
  return {first_of({"repository_id"}), first_of({type.ends_with("-tag") ? "tag_id" : "branch_id"}),
          first_of({"commit_id", "source_ref"}), type.starts_with("post-create-")};
}

}  // namespace distributary
