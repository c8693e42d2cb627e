#include "engine/singer/message_reader.h"

#include <array>
#include <cstring>

#include "engine/base/hash.h"
#include "engine/base/unicode.h"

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
      unnamed_root_(fields.add_root()) {}

const char* MessageReader::read(const char* at, Message& message, Row& record, Row& envelope) {
  message = {};
  record.clear();
  envelope.start_object(envelope_root_);
  if (*at != '{') [[unlikely]]
    return nullptr;
  const char* end =
      scanner_.members(at, envelope_root_, [&](const char* value, Field* field) __attribute__((always_inline)) {
        if (field == record_field_) {
          record.clear();
          return scanner_.value(value, message.stream != nullptr ? message.stream->root : unnamed_root_, record);
        }
        const size_t index = envelope.size();
        const char* value_end = scanner_.value(value, field, envelope);
        if (value_end != nullptr && (field == type_field_ || field == stream_field_)) {
          Cell* cell = envelope.begin() + index;
          if (field == stream_field_) {
            message.stream = read_stream(*cell);
          } else if (std::memcmp(value, R"("RECORD")", 8) == 0) [[likely]] {
            message.type = MessageType::record;
          } else {
            read_type(*cell, message);
          }
          envelope.end_at(cell);
        }
        return value_end;
      });
  envelope.root().extent = static_cast<uint32_t>(envelope.size());
  return end;
}

void MessageReader::read_type(const Cell& type, Message& message) {
  message.type = type.kind == Kind::string ? MessageType::unknown : MessageType::missing;
  if (type.kind != Kind::string) return;
  const std::string_view spelling = type.string(scratch_);
  for (size_t known = 0; known < type_names.size(); ++known) {
    if (!equal_ignoring_ascii_case(spelling, type_names[known])) continue;
    message.type = static_cast<MessageType>(known);
    message.usual_spelling = spelling == type_names[known];
  }
}

inline InputStream* MessageReader::read_stream(const Cell& name) {
  if (name.kind != Kind::string) [[unlikely]]
    return nullptr;
  const std::string_view text = name.string(scratch_);
  if (last_stream_ == nullptr || last_stream_->name != text) last_stream_ = &stream_named(text);
  return last_stream_;
}

InputStream& MessageReader::stream_named(std::string_view name) {
  const uint64_t hash = hash_of(name);
  InputStream* stream = index_.find(hash, [&](const InputStream& known) { return known.name == name; });
  if (stream == nullptr) {
    stream = &streams_.emplace_back(InputStream{std::string(name), fields_.add_root(), streams_.size()});
    index_.insert(hash, stream);
  }
  return *stream;
}

}  // namespace distributary
