// Reads settings by name and type. Mistakes are collected, with their positions, so a user sees them all at once.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "distributary/error.h"

namespace distributary {

// One node of a settings file.
struct Setting {
  enum class Form { null, plain, quoted, list, map };

  Form form = Form::null;
  std::string text;
  std::vector<Setting> children;
  std::string key;  // Its name in the parent map.
  std::string place;
  std::string key_place;

  [[nodiscard]] bool is_scalar() const { return form == Form::plain || form == Form::quoted; }
};

class OptionsReader;

// One map of settings. Each getter gives nothing when the key is absent, null or wrong.
class Options {
 public:
  [[nodiscard]] const std::string& place() const { return map_->place; }
  [[nodiscard]] const Setting& all() const { return *map_; }
  [[nodiscard]] std::chrono::system_clock::time_point start_of_run() const;
  // The raw node, null included. Asking for a key is what makes it known.
  const Setting* find(std::string_view key);
  bool has(std::string_view key);
  // Complains unless `key` is there. `example` is a value to show.
  bool require(std::string_view key, std::string_view example);

  std::optional<std::string> text(std::string_view key);
  std::optional<std::string> path(std::string_view key);
  std::optional<std::vector<std::string>> texts(std::string_view key);  // A list, or one text alone.
  std::optional<bool> flag(std::string_view key);
  std::optional<int64_t> integer(std::string_view key, int64_t minimum);
  // The position of the key's value among `names`. YAML's null counts as the name "null".
  std::optional<size_t> index_in(std::string_view key, const std::vector<std::string>& names);

  // `names` lists the enumerators in order.
  template <class Enum>
  std::optional<Enum> choice(std::string_view key, const std::vector<std::string>& names) {
    const std::optional<size_t> index = index_in(key, names);
    return index ? std::optional(static_cast<Enum>(*index)) : std::nullopt;
  }

  Options& section(std::string_view key);  // Empty when absent.
  Options& section(const Setting& map);
  Options& empty_section(const std::string& place);
  // Stops unknown keys from being reported.
  void excuse_other_keys() { excused_ = true; }

  void refuse(std::string_view key, std::string cause, std::string remedy);
  void refuse(std::string_view key, const Error& error);
  void refuse(Problem problem);
  void refuse_all(const Error& error);

 private:
  friend class OptionsReader;

  Options(const Setting& map, OptionsReader& reader) : map_(&map), reader_(&reader) {}
  void report_unknown_keys();

  const Setting* map_;
  OptionsReader* reader_;
  std::vector<std::string> known_;
  bool excused_ = false;
};

class OptionsReader {
 public:
  std::chrono::system_clock::time_point start_of_run = std::chrono::system_clock::now();

  // `map` must outlive the reader.
  Options& open(const Setting& map);
  // Throws every mistake found, unknown keys among them.
  void finish();

 private:
  friend class Options;

  std::deque<Options> sections_;
  std::deque<Setting> absent_sections_;
  std::vector<Problem> problems_;
};

inline std::chrono::system_clock::time_point Options::start_of_run() const { return reader_->start_of_run; }

}  // namespace distributary
