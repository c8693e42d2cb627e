#include "graphs/export/lakefs_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "distributary/error.h"
#include "engine/base/names.h"
#include "engine/json/strings.h"
#include "engine/storage/url.h"
#include "graphs/export/plain_yaml.h"
#include "stages/delta/log.h"

namespace distributary {
namespace {

namespace fs = std::filesystem;

class LakefsTable final : public TableSource {
 public:
  LakefsTable(const LakefsRepository& repository, std::string commit, std::string prefix)
      : repository_(repository), commit_(std::move(commit)), prefix_(std::move(prefix)) {}

  [[nodiscard]] std::string place() const override { return repository_.place(commit_, prefix_); }

  [[nodiscard]] std::vector<std::string> log_names() override {
    constexpr std::string_view log = "_delta_log/";
    addresses_ = repository_.list(commit_, prefix_);
    std::vector<std::string> names;
    for (const auto& [path, address] : addresses_) {
      if (path.starts_with(log)) names.push_back(path.substr(log.size()));
    }
    return names;
  }

  [[nodiscard]] std::optional<SourceFile> find(const std::string& uri) override {
    if (!is_url(uri)) return find_path(fs::path(percent_decode(uri)).lexically_normal());
    // Through lakeFS or its S3 gateway, a writer sees the table at SCHEME://REPOSITORY/REF/PREFIX.
    const std::string location = percent_decode(uri.substr(uri.find(":/") + 1));
    if (const std::string start = "//" + repository_.name() + '/'; location.starts_with(start)) {
      const std::string path = location.substr(location.find('/', start.size()) + 1);
      if (path.starts_with(prefix_) && addresses_.contains(path.substr(prefix_.size())))
        return find_path(path.substr(prefix_.size()));
    }
    if (uri.starts_with("lakefs:")) return std::nullopt;
    return SourceFile{uri, ""};
  }

  [[nodiscard]] std::string read(const std::string& path) const override {
    return repository_.read(commit_, prefix_ + path);
  }

 private:
  [[nodiscard]] std::optional<SourceFile> find_path(const std::string& path) const {
    const auto found = addresses_.find(path);
    if (found == addresses_.end() || path.starts_with('/') || path.starts_with("../")) return std::nullopt;
    return SourceFile{uri_of(location_of_address(found->second)), path};
  }

  const LakefsRepository& repository_;
  std::string commit_;
  std::string prefix_;
  std::map<std::string, std::string> addresses_;
};

std::string prefix_of(const std::string& path) {
  return (fs::path("/") / path / "").lexically_normal().relative_path();
}

}  // namespace

std::vector<TableDescriptor> read_descriptors(const LakefsRepository& repository, const std::string& commit,
                                              const std::vector<std::string>& wanted) {
  const std::string folder = "_lakefs_tables/";
  std::vector<TableDescriptor> tables;
  std::vector<std::string> names;
  std::set<std::string> unseen(wanted.begin(), wanted.end());
  for (const auto& [file, address] : repository.list(commit, folder)) {
    if (!file.ends_with(".yaml") && !file.ends_with(".yml")) continue;
    const std::string place = repository.place(commit, folder + file);
    std::map<std::string, std::string> said = read_plain_yaml(repository.read(commit, folder + file), place);
    if (said.contains("type") && said["type"] != "delta") continue;
    const std::string& name = names.emplace_back(said["name"]);
    const std::string stem = fs::path(file).stem();
    if (!wanted.empty() && std::ranges::count(wanted, name) + std::ranges::count(wanted, stem) == 0) continue;
    if (name.empty() || said["path"].empty())
      throw Error::data(
          {"the descriptor lacks a name or a path", "add both, as in name: orders, path: tables/orders", place});
    if (std::ranges::count(tables, name, &TableDescriptor::name) != 0)
      throw Error::data({fmt::format("another descriptor has the name {} too", quote(name)), "rename one", place});
    tables.push_back({folder + file, name, prefix_of(said["path"])});
    unseen.erase(name);
    unseen.erase(stem);
  }
  if (!unseen.empty()) {
    throw Error::configuration({fmt::format("no descriptor is of a Delta table named {}", quote(*unseen.begin())),
                                names.empty() ? "commit one in " + folder : suggest(*unseen.begin(), names),
                                repository.place(commit, folder)});
  }
  return tables;
}

std::unique_ptr<TableSource> open_lakefs_table(const LakefsRepository& repository, std::string commit,
                                               std::string prefix) {
  return std::make_unique<LakefsTable>(repository, std::move(commit), std::move(prefix));
}

std::string location_of_address(const std::string& address) {
  return address.starts_with("local:///") || address.starts_with("file:///") ? address.substr(address.find("//") + 2)
                                                                             : address;
}

}  // namespace distributary
