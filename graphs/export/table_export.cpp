#include "graphs/export/table_export.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <tuple>
#include <utility>

#include "distributary/error.h"
#include "engine/storage/object_store.h"
#include "graphs/export/relocation.h"
#include "graphs/export/source_log.h"
#include "stages/delta/log.h"

namespace distributary {
namespace {

// Each holds one file in memory.
constexpr size_t copiers = 4;

Json make_manifest(const TableSource& source, const SourceLog& log, bool copy) {
  const Json& time = log.newest("commitInfo")["timestamp"];
  return Json::object({{"source", source.place()},
                       {"copy", Json::boolean(copy)},
                       {"checkpoint", log.range.checkpoint ? Json(*log.range.checkpoint) : Json()},
                       {"version", log.range.version},
                       {"time", time.to_integer().value_or(0)},
                       {"metaData", log.newest("metaData")}});
}

LogRange range_of(const Json& manifest) {
  return {manifest["checkpoint"].to_integer(), manifest["version"].to_integer().value_or(0)};
}

class TableExport {
 public:
  TableExport(TableSource& source, const std::string& folder, const std::string& name, bool copy)
      : source_(source),
        name_(name),
        location_(folder + '/' + name),
        manifest_location_(fmt::format("{}/.{}.json", folder, name)),
        copy_(copy),
        store_(store_for(folder)) {}

  ExportedTable run() {
    std::optional<Json> manifest = read_manifest();
    if (manifest && is_finished(range_of(*manifest))) return result(*manifest, true);
    if (!manifest && !log_names().empty() && !read_manifest()) throw taken("by another program");

    SourceLog log = read_source_log(source_, manifest ? std::optional(range_of(*manifest)) : std::nullopt);
    const Copies copies = relocate(log, source_, copy_ ? std::optional(location_) : std::nullopt);
    const Json own = make_manifest(source_, log, copy_);
    if (!manifest && !store_->put_if_absent(manifest_location_, own.pretty())) return run();
    if (manifest && manifest->dump() != own.dump()) throw taken("in part, from a log that has changed since");
    copy_files(copies);
    write_log(log);
    return result(own, false);
  }

 private:
  [[nodiscard]] Error taken(std::string_view how) const {
    return Error::data({fmt::format("this commit was exported {}", how),
                        fmt::format("use another commit id, or delete this folder and {}", manifest_location_),
                        location_});
  }

  [[nodiscard]] std::optional<Json> read_manifest() const {
    const std::optional<std::string> text = store_->get(manifest_location_);
    if (!text) return std::nullopt;
    Json manifest = Json::parse(*text).value_or(Json());
    if (manifest["source"].text() != source_.place()) throw taken("from another table");
    if (manifest["copy"] != Json::boolean(copy_)) throw taken(copy_ ? "without --copy" : "with --copy");
    return manifest;
  }

  [[nodiscard]] std::vector<std::string> log_names() const { return store_->list(location_ + "/_delta_log", "0"); }

  [[nodiscard]] bool is_finished(const LogRange& range) const {
    return std::ranges::count(log_names(), range.checkpoint ? "_last_checkpoint" : delta::entry_name(range.version)) !=
           0;
  }

  [[nodiscard]] ExportedTable result(const Json& manifest, bool was_there) const {
    return {name_,
            location_,
            range_of(manifest).version,
            manifest["time"].to_integer().value_or(0),
            manifest["metaData"],
            was_there};
  }

  // A file that is there already was written under the same manifest.
  void write(const std::string& path, std::string_view bytes) const {
    std::ignore = store_->put_if_absent(location_ + '/' + path, bytes);
  }

  void copy_files(const Copies& copies) const {
    const std::vector<std::pair<std::string, SourceFile>> files(copies.begin(), copies.end());
    std::atomic<size_t> next = 0;
    const auto copy_some = [&] {
      try {
        for (size_t index = next++; index < files.size(); index = next++) {
          const auto& [path, file] = files[index];
          write(path, file.path.empty() ? read_stored(delta::location_of(file.uri)) : source_.read(file.path));
        }
      } catch (...) {
        next = files.size();
        throw;
      }
    };
    std::vector<std::future<void>> threads(std::min(copiers, files.size()));
    for (std::future<void>& thread : threads) thread = std::async(std::launch::async, copy_some);
    for (std::future<void>& thread : threads) thread.get();
  }

  void write_log(const SourceLog& log) const {
    const std::optional<int64_t> checkpoint = log.range.checkpoint;
    if (checkpoint) write("_delta_log/" + delta::checkpoint_name(*checkpoint), delta::write_checkpoint(log.checkpoint));
    for (const auto& [version, actions] : log.entries) {
      std::string text;
      for (const Json& action : actions) text += action.dump() + '\n';
      write("_delta_log/" + delta::entry_name(version), text);
    }
    if (checkpoint)
      write("_delta_log/_last_checkpoint",
            fmt::format(R"({{"version":{},"size":{}}})", *checkpoint, log.checkpoint.size()));
  }

  TableSource& source_;
  std::string name_;
  std::string location_;
  std::string manifest_location_;
  bool copy_;
  std::shared_ptr<ObjectStore> store_;
};

}  // namespace

ExportedTable export_table(TableSource& source, const std::string& folder, const std::string& name, bool copy) {
  return TableExport(source, folder, name, copy).run();
}

}  // namespace distributary
