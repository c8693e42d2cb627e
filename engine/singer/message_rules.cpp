#include "engine/singer/message_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "engine/base/unicode.h"
#include "engine/json/strings.h"
#include "engine/storage/url.h"

namespace distributary {
namespace {

constexpr const char* if_bare_records =
    "if the lines are bare records, set input.format to jsonl (for discover, pass --format jsonl)";

// Those of Segment and Jitsu have a `type` of their own.
bool is_tracking_event(const Row& envelope) {
  const auto has = [&](std::string_view member) { return envelope.find(member) != nullptr; };
  return !has("stream") && (has("messageId") || has("anonymousId") || has("userId"));
}

bool holds(const Cell* cell, Kinds kinds) { return cell != nullptr && kinds.has(cell->kind); }

bool is_list_of_names(const Cell& list) {
  if (list.kind != Kind::array) return holds(&list, {Kind::null, Kind::string});
  return std::all_of(&list + 1, &list + list.extent, [](const Cell& name) { return name.kind == Kind::string; });
}

Error unreadable_batch(const std::string& why) {
  return Error::data({"this pipeline must read the records of a BATCH, but " + why,
                      "have the tap write RECORD messages, or batches of JSONL files on this machine"});
}

std::string local_path(const Json& url) {
  std::string_view path = url.text();
  const size_t scheme = path.find("://");
  if (scheme != std::string_view::npos) {
    // Only the scheme is shown, as a signed URL holds a secret.
    if (!equal_ignoring_ascii_case(path.substr(0, scheme), "file")) {
      throw unreadable_batch(fmt::format("its files are at {}://", path.substr(0, scheme)));
    }
    path.remove_prefix(scheme + 3);
    if (path.starts_with("localhost/")) path.remove_prefix(path.find('/'));
  }
  // Taps differ in whether they percent-encode the path.
  std::error_code absent;
  std::string file = std::filesystem::exists(path, absent) ? std::string(path) : percent_decode(path);
  if (!url.is(Kind::string) || file.empty() || file == "-" || file.find('\0') != std::string::npos) {
    throw unreadable_batch("its manifest lists something that is not a file");
  }
  return file;
}

}  // namespace

std::optional<Problem> check_message(const Message& message, const Row& record, const Row& envelope) {
  const auto lacks = [&](std::string_view member, std::string_view kind) {
    return Problem{fmt::format("this {} message has no \"{}\" {}", name_of(message.type), member, kind),
                   "correct the tap that wrote it, or the line"};
  };
  switch (message.type) {
    case MessageType::missing:
      return Problem{"this line has no \"type\" string, so it is not a Singer message",
                     fmt::format("{}; if it is a tap's log line, have the tap log to stderr", if_bare_records)};
    case MessageType::unknown:
      if (!is_tracking_event(envelope)) return std::nullopt;
      return Problem{"this line is a tracking event, not a Singer message", if_bare_records};
    case MessageType::state:
      return envelope.find("value") == nullptr ? std::optional(lacks("value", "member")) : std::nullopt;
    case MessageType::record:
      if (record.size() == 0 || record.root().kind != Kind::object) return lacks("record", "object");
      break;
    case MessageType::schema:
      for (const Cell& member : Children(envelope.root())) {
        if (member.field->name == "schema" && member.kind != Kind::object) return lacks("schema", "object");
        if (member.field->name == "key_properties" && !is_list_of_names(member)) {
          return lacks("key_properties", "list of names");
        }
      }
      if (envelope.find("schema") == nullptr) return lacks("schema", "object");
      break;
    case MessageType::activate_version:
      if (envelope.find("version") == nullptr) return lacks("version", "member");
      break;
    case MessageType::batch:
      if (!holds(envelope.find("encoding"), {Kind::object})) return lacks("encoding", "object");
      if (!holds(envelope.find("manifest"), {Kind::array})) return lacks("manifest", "list");
      break;
  }
  return message.stream == nullptr ? std::optional(lacks("stream", "string")) : std::nullopt;
}

std::vector<std::string> local_files_of(const Json& batch) {
  std::vector<std::string> paths;
  for (const Json& url : batch["manifest"].items()) {
    try {
      paths.push_back(local_path(url));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is somewhere else.
    }
  }
  return paths;
}

BatchFiles batch_files(const Json& message) {
  if (const Json& format = message["encoding"]["format"]; format != "jsonl") {
    throw unreadable_batch("its format is " + format.dump());
  }
  for (const Json::Member& member : message["encoding"].members()) {
    if (member.name != "format" && member.name != "compression")
      throw unreadable_batch("its encoding has the unknown member " + quote(member.name));
  }
  BatchFiles files;
  files.source = message["stream"].text();
  for (const Json& url : message["manifest"].items()) files.paths.push_back(local_path(url));
  Json envelope = message;
  for (const char* member : {"type", "stream", "record", "encoding", "manifest"}) envelope.erase(member);
  files.envelope = envelope.dump();
  return files;
}

}  // namespace distributary
