#include "stages/archive/rotated_logs.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <unordered_set>

#include "stages/archive/file_tree.h"
#include "stages/archive/name_shapes.h"

namespace distributary {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view date_letters = "0123456789-_.:+TZ";
constexpr size_t digits_of_a_date = 6;  // `202503`, or more.

std::string_view extension_of(std::string_view path) {
  const std::string_view name = name_in_path(path);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

std::string_view without_extension(std::string_view path) {
  return path.substr(0, path.size() - extension_of(path).size());
}

bool has_extension_among(std::string_view path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::find(extensions, extension_of(path)) != extensions.end();
}

std::string_view without_compression(std::string_view path) {
  return has_extension_among(path, {".gz", ".zst", ".zstd", ".bz2", ".xz", ".lz4", ".zip"}) ? without_extension(path)
                                                                                            : path;
}

bool is_named_as_log(std::string_view path) {
  const std::string_view name = name_in_path(path);
  return name.substr(name.find_last_of("._-") + 1) == "log" || name == "syslog" || name == "messages";
}

bool is_named_as_data(std::string_view path) {
  return has_extension_among(path, {".json", ".jsonl", ".ndjson", ".singer", ".txt", ".out"});
}

bool is_date(std::string_view text) {
  const auto digits = std::ranges::count_if(text, [](char letter) { return decimal_digits.find(letter) != npos; });
  return static_cast<size_t>(digits) >= digits_of_a_date;
}

// A path as `before` + a separator + `stamp` + `after`: `app` `.` `1` `.log`, or `app.log` `-` `20250304`.
struct Stamped {
  std::string_view before, stamp, after;

  // logrotate's `extension` moves the live log's own extension to the end, and `addextension` may add a new one.
  [[nodiscard]] std::array<std::string, 2> live_paths() const {
    return {std::string(before).append(after), std::string(before)};
  }
};

std::optional<Stamped> split_at_count(std::string_view path) {
  for (const std::string_view start : {path, without_extension(path)}) {
    const std::string_view dotted = extension_of(start);
    if (dotted.size() < 2 || dotted.find_first_not_of(decimal_digits, 1) != npos) continue;
    const Stamped parts{without_extension(start), dotted.substr(1), path.substr(start.size())};
    // `app.2025-03-04.1.log` counts upwards within its day.
    const bool follows_date = is_date(parts.before.substr(parts.before.find_last_not_of(date_letters) + 1));
    return follows_date || is_date(parts.stamp) ? std::nullopt : std::optional(parts);
  }
  return std::nullopt;
}

// Each way to read the name, since `web-1-20250304` may come from `web` or `web-1`.
std::vector<Stamped> splits_at_date(std::string_view path) {
  std::vector<Stamped> splits;
  for (const std::string_view start : {path, without_extension(path)}) {
    const size_t first = std::max(start.find_last_not_of(date_letters) + 1, folder_in_path(path).size() + 1);
    for (size_t at = start.find_first_of("-_.", first); at != npos; at = start.find_first_of("-_.", at + 1)) {
      const std::string_view stamp = start.substr(at + 1);
      if (is_date(stamp) && stamp[0] != '0') splits.push_back({start.substr(0, at), stamp, path.substr(start.size())});
    }
  }
  return splits;
}

// The files whose names differ only in their count.
struct CountedFiles {
  struct Member {
    uint32_t count;
    bool is_compressed;
    size_t path_index;
  };
  Stamped parts;
  bool is_padded = false;
  std::vector<Member> members = {};  // The lowest count first.

  // As logrotate's `delaycompress` leaves them.
  [[nodiscard]] bool only_newest_is_plain() const {
    return members.size() > 1 && members[0].count == 1 && !members[0].is_compressed &&
           std::all_of(members.begin() + 1, members.end(), [](const Member& member) { return member.is_compressed; });
  }
};

class RotationFinder {
 public:
  RotationFinder(const std::vector<std::string_view>& paths, const HasFile& has_file)
      : paths_(paths), has_file_(has_file), rotations_(paths.size()) {
    listed_.reserve(paths.size());
    for (const std::string_view path : paths) listed_.insert(without_compression(path));
  }

  [[nodiscard]] std::vector<std::optional<Rotation>> find() && {
    std::map<std::pair<std::string_view, std::string_view>, CountedFiles> groups;
    for (size_t index = 0; index < paths_.size(); ++index) {
      const std::string_view path = without_compression(paths_[index]);
      const std::optional<Stamped> parts = split_at_count(path);
      if (!parts) {
        rotations_[index] = by_date(path);
        continue;
      }
      CountedFiles& group = groups.try_emplace({parts->before, parts->after}, CountedFiles{*parts}).first->second;
      uint32_t count = 0;
      std::from_chars(parts->stamp.data(), parts->stamp.data() + parts->stamp.size(), count);
      group.members.push_back({count, path != paths_[index], index});
      group.is_padded = group.is_padded || (parts->stamp.size() > 1 && parts->stamp[0] == '0');
    }
    for (auto& [name, group] : groups) settle(group);
    return std::move(rotations_);
  }

 private:
  // Dates sort by themselves, so they matter only beside their live log.
  [[nodiscard]] std::optional<Rotation> by_date(std::string_view path) const {
    for (const Stamped& parts : splits_at_date(path)) {
      for (const std::string& live : parts.live_paths()) {
        if (std::string found = own_or_above(live); listed_.contains(found)) return Rotation{std::move(found)};
      }
    }
    return std::nullopt;
  }

  void settle(CountedFiles& group) {
    std::ranges::sort(group.members, {}, &CountedFiles::Member::count);
    const std::optional<std::string> live = live_path_of(group);
    if (!live) return;
    // No rotation that renames its files pads their numbers, or starts at a year.
    constexpr uint32_t lowest_year = 1000;
    const bool counts_up = group.is_padded || group.members[0].count >= lowest_year;
    if (counts_up && !is_named_as_log(*live)) return;
    const std::string place = own_or_above(*live);
    for (const CountedFiles::Member& member : group.members)
      rotations_[member.path_index] = Rotation{place, counts_up ? std::nullopt : std::optional(member.count)};
  }

  // Nothing for the numbered parts of one export.
  [[nodiscard]] std::optional<std::string> live_path_of(const CountedFiles& group) const {
    const auto [before, stamp, after] = group.parts;
    const std::array candidates = group.parts.live_paths();
    const bool has_added_extension = extension_of(before) == ".log";
    const bool is_log = has_added_extension || is_named_as_log(candidates[0]);
    const bool is_version = !after.empty() && before.find_last_of(decimal_digits) + 1 == before.size();  // `v1.2.json`
    if (is_version && !is_log) return std::nullopt;
    for (const std::string& live : candidates) {
      if (listed_.contains(live)) return live;
    }
    if (is_log) return candidates[has_added_extension ? 1 : 0];
    const bool follows_extension = after.empty() && is_named_as_data(before) && group.members[0].count != 0;
    const bool is_rotated =
        follows_extension || group.only_newest_is_plain() || (group.members.size() > 1 && has_file_(candidates[0]));
    return is_rotated ? std::optional(candidates[0]) : std::nullopt;
  }

  // logrotate's `olddir` moves the earlier generations into a folder beside the live log.
  [[nodiscard]] std::string own_or_above(const std::string& live) const {
    if (listed_.contains(live)) return live;
    const std::string above = std::string(folder_above(folder_in_path(live))).append(name_in_path(live));
    return listed_.contains(above) ? above : live;
  }

  const std::vector<std::string_view>& paths_;
  const HasFile& has_file_;
  std::unordered_set<std::string_view> listed_;
  std::vector<std::optional<Rotation>> rotations_;
};

}  // namespace

std::vector<std::optional<Rotation>> find_rotations(const std::vector<std::string_view>& paths,
                                                    const HasFile& has_file) {
  return RotationFinder(paths, has_file).find();
}

}  // namespace distributary
