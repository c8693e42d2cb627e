// The file that remembers derived streams across runs, so that ACTIVATE_VERSION reaches a tenant that has no records
// in this one. Its format is in docs/split.md.
//
// Threads: keys_of() runs on any worker; the rest serially. Several processes may share the file.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "distributary/json.h"
#include "engine/base/arena.h"

namespace distributary {

class Registry {
 public:
  Registry(std::string path, std::string name_template) : path_(std::move(path)), template_(std::move(name_template)) {}

  [[nodiscard]] const std::string& path() const { return path_; }

  // The keys of the streams that earlier runs derived from `parent`. Always the same within a run.
  std::vector<Json> keys_of(const std::string& parent);

  // A stream is only stored once its source has had an ACTIVATE_VERSION.
  void add(const std::string& source, const std::string& parent, const std::string& name, const std::string& key);
  void activate(const std::string& source);
  void save(bool now);

 private:
  struct Derived {
    std::string_view parent;
    std::string_view name;
    std::string_view key;
  };

  [[nodiscard]] Json read() const;
  void remember_start(Json registry);
  void merge_into_file();

  std::string path_;
  std::string template_;
  std::mutex mutex_;
  bool has_read_ = false;
  std::map<std::string, std::vector<Json>> keys_at_start_;  // By parent.
  Arena text_;                                              // Of each Derived.
  std::set<std::string> activated_;
  std::map<std::string, std::vector<Derived>> awaiting_activation_;  // By source.
  std::vector<Derived> unsaved_;
  std::chrono::steady_clock::time_point next_save_;
};

}  // namespace distributary
