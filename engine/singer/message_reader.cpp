#include "engine/singer/message_reader.h"

#include <array>
#include <cstring>

#include "engine/base/hash.h"
#include "engine/base/unicode.h"
#include "engine/json/strings.h"

namespace distributary {
namespace {

constexpr std::array<std::string_view, 5> type_names{"RECORD", "SCHEMA", "STATE", "ACTIVATE_VERSION", "BATCH"};

}  // namespace

std::string_view name_of(MessageType type) { return type_names.at(static_cast<size_t>(type)); }

MessageReader::MessageReader(FieldTable& fields)
    : fields_(fields),
      scanner_(fields),
      envelope_root_(fields.add_root()),
      type_field_(fields.member(envelope_root_, "type")),
      stream_field_(fields.member(envelope_root_, "stream")),
      record_field_(fields.member(envelope_root_, "record")),
      unnamed_root_(fields.add_root()),
      last_stream_(&stream_named("")) {}

const char* MessageReader::read(const char* at, Message& message, Row& record, Row& envelope) {
  message = {};
  record.clear();
  envelope.start_object(envelope_root_);
  if (*at != '{') [[unlikely]]
    return nullptr;
  const auto scan_member = [&](const char* value, Field* field) __attribute__((always_inline)) {
    // Most messages are a RECORD of the same stream as the last, and comparing is quicker than scanning.
    if (field == type_field_) {
      if (std::memcmp(value, R"("RECORD")", 8) != 0) return read_type(value, message);
      message.type = MessageType::record;
      return value + 8;
    }
    if (field == stream_field_) {
      if (!starts_padded(value, last_stream_->json)) return read_stream(value, message);
      message.stream = last_stream_;
      return value + last_stream_->json.size();
    }
    if (field != record_field_) return scanner_.value(value, field, envelope);
    record.clear();
    return scanner_.value(value, message.stream != nullptr ? message.stream->root : unnamed_root_, record);
  };
  const char* end = scanner_.members(at, envelope_root_, scan_member);
  envelope.root().extent = static_cast<uint32_t>(envelope.size());
  return end;
}

std::optional<std::string_view> MessageReader::read_text(const char*& at, Field* field) {
  scalar_.clear();
  at = scanner_.value(at, field, scalar_);
  if (at == nullptr || scalar_.root().kind != Kind::string) return std::nullopt;
  return scalar_.root().string(scratch_);
}

const char* MessageReader::read_type(const char* at, Message& message) {
  const std::optional<std::string_view> spelling = read_text(at, type_field_);
  message.type = spelling ? MessageType::unknown : MessageType::missing;
  message.usual_spelling = true;
  for (size_t known = 0; spelling && known < type_names.size(); ++known) {
    if (!equal_ignoring_ascii_case(*spelling, type_names[known])) continue;
    message.type = static_cast<MessageType>(known);
    message.usual_spelling = spelling == type_names[known];
  }
  return at;
}

const char* MessageReader::read_stream(const char* at, Message& message) {
  const std::optional<std::string_view> name = read_text(at, stream_field_);
  message.stream = name ? last_stream_ = &stream_named(*name) : nullptr;
  return at;
}

InputStream& MessageReader::stream_named(std::string_view name) {
  const uint64_t hash = hash_of(name);
  InputStream* stream = index_.find(hash, [&](const InputStream& known) { return known.name == name; });
  if (stream == nullptr) {
    stream = &streams_.emplace_back(
        InputStream{std::string(name), names_.copy(quote(name)), fields_.add_root(), streams_.size()});
    index_.insert(hash, stream);
  }
  return *stream;
}

}  // namespace distributary
