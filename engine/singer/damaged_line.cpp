#include "engine/singer/damaged_line.h"

#include <fmt/core.h>

#include <algorithm>

#include "distributary/json.h"
#include "engine/base/limits.h"
#include "engine/base/unicode.h"

namespace distributary {
namespace {

constexpr const char* or_set_aside = ", or set errors.reject_file to put bad lines aside";

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool looks_like_utf16(std::string_view line) {
  return line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF") || line.starts_with({"{\0\"\0", 4}) ||
         line.starts_with({"\0{\0\"", 4});
}

std::vector<std::string> streams_named_in(std::string_view line) {
  constexpr std::string_view key = R"("stream")";
  std::vector<std::string> names;
  for (size_t at = line.find(key); at != std::string_view::npos; at = line.find(key, at + 1)) {
    const size_t open = line.find_first_not_of(" \t:", at + key.size());
    if (open == std::string_view::npos || line[open] != '"') continue;
    size_t close = open + 1;
    while (close < line.size() && line[close] != '"') close += line[close] == '\\' ? 2U : 1U;
    // A name that was cut off runs on into the next message, and then nothing proper follows it.
    const size_t next = line.find_first_not_of(" \t\r", close + 1);
    if (next != std::string_view::npos && line[next] != ',' && line[next] != '}') return {};
    const std::optional<Json> name = Json::parse(line.substr(open, close + 1 - open));
    if (!name) return {};
    names.push_back(name->text());
  }
  return names;
}

}  // namespace

std::optional<Problem> explain_other_format(std::string_view line) {
  if (looks_like_utf16(line))
    return Problem{"the text is UTF-16, and JSON must be UTF-8", "convert it: iconv -f UTF-16 -t UTF-8 FILE"};
  if (line.starts_with("\x1F\x8B") || line.starts_with("\x28\xB5\x2F\xFD")) {
    return Problem{"here is compressed data, inside a file that is compressed already or not at all",
                   "unpack it once first"};
  }
  for (const std::string_view magic : {"BZh", "\xFD\x37zXZ", "PK\x03\x04", "PAR1", "\x04\x22\x4D\x18"}) {
    if (line.starts_with(magic))
      return Problem{"this is a binary file, and not gzip or zstd", "unpack it to lines of JSON first"};
  }
  if (line.starts_with("[{") || line.substr(0, line.find_last_not_of(" \t\r") + 1) == "[" || line.starts_with("[ {")) {
    return Problem{"this is a JSON array, but the input must have one object on each line",
                   "set input.format to json if it holds bare records, or convert it: jq -c '.[]' FILE"};
  }
  if (line.size() > 262 && line.substr(257, 5) == "ustar")
    return Problem{"this is a tar file", "unpack it, or pipe it in: tar -xOf FILE"};
  if (line.starts_with('{') && line.find_first_not_of(" \t\r", 1) == std::string_view::npos) {
    return Problem{"the JSON is pretty-printed, but the input must have one object on each line",
                   "set input.format to json if it holds bare records, or convert it: jq -c . FILE"};
  }
  return std::nullopt;
}

Problem explain_encoding(std::string_view line) {
  if (std::optional<Problem> problem = explain_other_format(line)) return *problem;
  return {"the line is not valid UTF-8",
          fmt::format("convert the file, for instance with iconv -f WINDOWS-1252 -t UTF-8{}", or_set_aside)};
}

Problem explain_syntax(std::string_view line, size_t indent, const Scanner::Fault& fault) {
  if (std::optional<Problem> problem = explain_other_format(line)) return *problem;
  if (!line.starts_with('{')) {
    return {"the line is not a JSON object",
            fmt::format("if it is a tap's log line, have the tap log to stderr; otherwise remove it{}", or_set_aside)};
  }
  if (fault.expected.empty()) {
    return {fmt::format("values are nested more than {} deep", max_nesting),
            fmt::format("remove the line{}", or_set_aside)};
  }
  const auto offset = static_cast<size_t>(fault.at - line.data());
  if (line.find_first_not_of('\r', offset) == std::string_view::npos) {
    return {fmt::format("invalid JSON: the line is cut off; expected {}", fault.expected),
            fmt::format("restore the line from a complete copy{}{}", or_set_aside,
                        line.ends_with(',') ? "; if the JSON is pretty-printed, convert it: jq -c . FILE" : "")};
  }
  return {fmt::format("invalid JSON at byte {}: expected {}", indent + offset + 1, fault.expected),
          fmt::format("correct the line{}", or_set_aside)};
}

std::string version_in(std::string_view line) {
  constexpr std::string_view key = R"("version")";
  const size_t at = line.rfind(key);
  if (at == std::string_view::npos) return {};
  line.remove_prefix(std::min(line.find_first_not_of(" \t:", at + key.size()), line.size()));
  return {line.begin(), std::ranges::find_if_not(line, is_ascii_digit)};
}

Suspicion suspect(std::string_view line, MessageType type) {
  const bool untyped = type == MessageType::missing;
  const bool names_record = contains(line, R"("record")") || contains(line, R"("REC)");
  Suspicion suspicion;
  suspicion.schema = type == MessageType::schema || contains(line, R"("SCHEMA")") ||
                     contains(line, R"("key_properties")") ||
                     (untyped && !names_record && (contains(line, R"("SCH)") || contains(line, R"("schema")")));
  suspicion.anything = untyped && !names_record && !suspicion.schema &&
                       line.find_first_of(std::string_view("{}\0", 3)) != std::string_view::npos;
  suspicion.record = type == MessageType::record || type == MessageType::batch || names_record || suspicion.anything;
  suspicion.streams = streams_named_in(line);
  return suspicion;
}

}  // namespace distributary
