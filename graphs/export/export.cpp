#include "graphs/export/export.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "engine/base/unicode.h"
#include "engine/json/strings.h"
#include "graphs/export/lakefs_event.h"
#include "graphs/export/lakefs_tables.h"
#include "graphs/export/table_export.h"
#include "stages/delta/log.h"
#include "stages/delta/unity/pruner.h"
#include "stages/delta/unity/publisher.h"

namespace distributary {
namespace {

// One spelling for each folder, as it goes into logs and marks what is ours.
std::string full_location(const std::string& given) {
  const std::string location = given.starts_with("file:/") ? delta::location_of(given) : given;
  return without_final_slashes(is_url(location) ? location
                                                : std::filesystem::absolute(location).lexically_normal().native());
}

std::string as_folder_name(const std::string& name, std::string_view what) {
  constexpr size_t longest = 240;
  const auto is_unsafe = [](char byte) { return is_in("/\\", byte) || static_cast<unsigned char>(byte) < ' '; };
  if (!name.empty() && name.size() <= longest && name[0] != '.' && is_utf8(name) &&
      std::ranges::none_of(name, is_unsafe))
    return name;
  throw Error::configuration(
      {fmt::format("{} {} cannot name a folder", what, quote(name)),
       fmt::format("use 1 to {} bytes, with no slash, control character or leading dot", longest)});
}

// Where exports go, and their registration.
class Destination {
 public:
  Destination(const ExportRequest& request, const ExportListener& listener, const std::string& storage_namespace,
              const std::string& repository = {})
      : request_(request),
        listener_(listener),
        namespace_(full_location(storage_namespace)),
        owner_(repository.empty() ? namespace_ : fmt::format("lakefs://{} in {}", repository, namespace_)) {
    if (!request.unity.empty()) delta::require_unity_catalog(unity_target(""));
  }

  [[nodiscard]] std::string folder(const std::string& ref, const std::string& commit) const {
    return fmt::format("{}/_lakefs/exported/{}/{}", namespace_, as_folder_name(ref, "the ref"),
                       as_folder_name(commit, "the commit"));
  }

  ExportedTable add(TableSource& source, const std::string& folder, const std::string& name) const {
    ExportedTable table = export_table(source, folder, as_folder_name(name, "the table's name"), request_.copy);
    listener_.report(Json::object({{"table", name},
                                   {"status", table.was_there ? "unchanged" : "exported"},
                                   {"version", table.version},
                                   {"location", table.location}}));
    return table;
  }

  void publish(const std::string& ref, const std::vector<delta::UnityTable>& tables) const {
    if (!request_.unity.empty()) delta::publish_to_unity(unity_target(ref), tables);
  }

  void prune(const std::function<bool(const std::string&)>& is_gone) const {
    if (!request_.prune) return;
    for (const std::string& name : delta::prune_unity(unity_target(""), is_gone))
      listener_.report(Json::object({{"table", name}, {"status", "pruned"}}));
  }

 private:
  [[nodiscard]] delta::UnityTarget unity_target(const std::string& ref) const {
    return {request_.unity, ref, request_.allow_older, owner_};
  }

  const ExportRequest& request_;
  const ExportListener& listener_;
  std::string namespace_;
  std::string owner_;
};

void export_stored_table(const ExportRequest& request, const ExportListener& listener) {
  const Destination destination(request, listener, request.storage_namespace);
  if (!request.table.empty()) {
    const std::string location = full_location(request.table);
    const std::string name = request.name.empty() ? location.substr(location.rfind('/') + 1) : request.name;
    const std::unique_ptr<TableSource> source = open_stored_table(location);
    const ExportedTable table = destination.add(*source, destination.folder(request.ref, request.commit), name);
    if (table.was_there && std::ranges::count(source->log_names(), delta::entry_name(table.version + 1)) != 0) {
      listener.warn({fmt::format("this commit was exported at version {}, and stays so", table.version),
                     "give the table's newer versions another --commit", location});
    }
    destination.publish(request.ref,
                        {{name, table.location, table.metadata, delta::CommitOrder{table.version, table.time}}});
  }
  destination.prune(
      [&](const std::string& ref) { return ref != request.ref && std::ranges::count(request.kept_refs, ref) == 0; });
}

void export_commit(const LakefsRepository& repository, const LakefsRef& at, const Destination& destination,
                   const ExportRequest& request, const ExportListener& listener) {
  const std::optional<Json> commit = repository.find_commit(at.commit);
  if (!commit)
    throw Error::data({repository.place(at.commit, "") + " does not exist", "name a branch, a tag or a commit"});
  const std::string& id = (*commit)["id"].text();
  const std::string folder = destination.folder(at.ref, id);
  std::vector<TableDescriptor> descriptors = read_descriptors(repository, id, request.tables);
  if (descriptors.empty()) {
    listener.warn({"there is no Delta table to export", "commit a descriptor with name, type: delta and path",
                   repository.place(at.ref, "_lakefs_tables")});
  }
  if (const std::vector<Json>& parents = (*commit)["parents"].items();
      request.changed_only && !at.is_new && !parents.empty()) {
    std::erase_if(descriptors, [&](const TableDescriptor& table) {
      return !repository.differs(id, parents[0].text(), table.prefix) &&
             !repository.differs(id, parents[0].text(), table.file);
    });
  }
  const delta::CommitOrder order{(*commit)["generation"].to_integer().value_or(0),
                                 (*commit)["creation_date"].to_integer().value_or(0) * 1000};
  std::vector<delta::UnityTable> tables;
  for (const TableDescriptor& descriptor : descriptors) {
    const ExportedTable table =
        destination.add(*open_lakefs_table(repository, id, descriptor.prefix), folder, descriptor.name);
    tables.push_back({table.name, table.location, table.metadata, order});
  }
  destination.publish(at.ref, tables);
}

LakefsRef parse_lakefs_ref(std::string text, bool may_lack_ref) {
  if (text.starts_with("lakefs://")) text.erase(0, text.find("//") + 2);
  const size_t slash = text.find('/');
  const std::string ref = slash == std::string::npos ? "" : without_final_slashes(text.substr(slash + 1));
  if (ref.empty() && !may_lack_ref) throw Error::configuration({"--lakefs names no ref", "write it as REPOSITORY/REF"});
  return {text.substr(0, slash), ref, ref};
}

void export_from_lakefs(const ExportRequest& request, const ExportListener& listener) {
  const LakefsRef at =
      request.event.empty() ? parse_lakefs_ref(request.lakefs, request.prune) : read_lakefs_event(request.event);
  const LakefsRepository repository(at.repository);
  const Destination destination(request, listener,
                                request.storage_namespace.empty() ? location_of_address(repository.storage_namespace())
                                                                  : request.storage_namespace,
                                repository.name());
  if (!at.ref.empty()) export_commit(repository, at, destination, request, listener);
  destination.prune([&](const std::string& ref) { return !repository.find_commit(ref); });
}

}  // namespace

void run_export(const ExportRequest& request, const ExportListener& listener) {
  if (!request.lakefs.empty() || !request.event.empty()) return export_from_lakefs(request, listener);
  if (request.storage_namespace.empty() || (request.table.empty() && !request.prune))
    throw Error::configuration(
        {"there is nothing to export", "give --table, --lakefs or --event; see distributary export --help"});
  if (request.prune && request.kept_refs.empty())
    throw Error::configuration(
        {"without lakeFS, --prune cannot tell which refs are gone", "name those that remain with --keep"});
  export_stored_table(request, listener);
}

}  // namespace distributary
