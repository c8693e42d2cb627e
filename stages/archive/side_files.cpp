#include "stages/archive/side_files.h"

#include <strings.h>

#include <array>
#include <span>
#include <string>

#include "engine/base/names.h"

namespace distributary {
namespace {

enum class NamePart : uint8_t { whole, start, end };

struct SideRule {
  NamePart part;
  std::string_view text;
  WriterState shows = WriterState::unknown;

  // Where `text` is in the name.
  [[nodiscard]] std::optional<size_t> find_in(std::string_view name) const {
    if (name.size() < text.size()) return std::nullopt;
    const size_t at = part == NamePart::end ? name.size() - text.size() : 0;
    const bool fits = part == NamePart::whole   ? name == text
                      : part == NamePart::start ? name.starts_with(text)
                                                : strncasecmp(name.data() + at, text.data(), text.size()) == 0;
    return fits ? std::optional(at) : std::nullopt;
  }
};

constexpr auto side_file_rules = std::to_array<SideRule>({
    // Hadoop, Spark and Databricks
    {NamePart::whole, success_marker, WriterState::finished},
    {NamePart::start, started_marker_prefix},
    {NamePart::start, committed_marker_prefix, WriterState::finished},
    {NamePart::end, "_$folder$"},
    // DynamoDB's exports
    {NamePart::whole, "_started"},
    {NamePart::whole, "manifest-summary.json", WriterState::finished},
    {NamePart::whole, "manifest-summary.checksum"},
    {NamePart::whole, "manifest-files.json"},
    {NamePart::whole, "manifest-files.checksum"},
    // Our `jsonl` output
    {NamePart::end, ".schema.json"},
    // Checksums
    {NamePart::end, ".crc"},
    {NamePart::end, ".md5"},
    {NamePart::end, ".sha1"},
    {NamePart::end, ".sha256"},
    {NamePart::end, ".sha512"},
    // Files that will be renamed once they are whole
    {NamePart::end, ".tmp", WriterState::unfinished},
    {NamePart::end, ".part", WriterState::unfinished},
    {NamePart::end, ".partial", WriterState::unfinished},
    {NamePart::end, "._COPYING_", WriterState::unfinished},
});

constexpr auto side_folder_rules = std::to_array<SideRule>({
    {NamePart::whole, "_temporary", WriterState::unfinished},
    {NamePart::whole, "__magic", WriterState::unfinished},
    {NamePart::start, "__magic_job-", WriterState::unfinished},
    {NamePart::whole, spark_log_folder},
    {NamePart::whole, "_delta_log"},
    {NamePart::whole, "_distributary"},
});

}  // namespace

std::optional<SideFile> as_side_file(std::string_view name, bool is_folder) {
  using Rules = std::span<const SideRule>;
  for (const SideRule& rule : is_folder ? Rules(side_folder_rules) : Rules(side_file_rules)) {
    if (const std::optional<size_t> at = rule.find_in(name))
      return SideFile{rule.shows, *at + rule.text.find_first_not_of("._$")};
  }
  return std::nullopt;
}

bool asks_for(std::string_view pattern, std::string_view name, const SideFile& file) {
  constexpr size_t letters_to_spell = 3;
  for (size_t letter = 0; letter < letters_to_spell; ++letter) {
    std::string other(name);
    other[file.word + letter] = '/';
    if (matches_glob(pattern, other)) return false;
  }
  return true;
}

}  // namespace distributary
