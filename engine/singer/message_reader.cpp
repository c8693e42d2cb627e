#include "engine/singer/message_reader.h"

#include <array>
#include <cstring>
#include <utility>

#include "engine/base/hash.h"
#include "engine/base/unicode.h"
#include "engine/json/strings.h"

namespace distributary {
namespace {

constexpr std::array<std::string_view, 5> type_names{"RECORD", "SCHEMA", "STATE", "ACTIVATE_VERSION", "BATCH"};
constexpr std::array<std::pair<MessageType, std::string_view>, 2> common_types{
    {{MessageType::record, R"("RECORD")"}, {MessageType::state, R"("STATE")"}}};

}  // namespace

std::string_view name_of(MessageType type) { return type_names.at(static_cast<size_t>(type)); }

MessageReader::MessageReader(FieldTable& fields)
    : fields_(fields),
      scanner_(fields),
      envelope_root_(fields.add_root()),
      type_field_(fields.member(envelope_root_, "type")),
      stream_field_(fields.member(envelope_root_, "stream")),
      record_field_(fields.member(envelope_root_, "record")),
      unnamed_root_(fields.add_root()) {
  last_stream_ = &stream_named("");
  opening_.append(R"({"type":"RECORD","stream":)");
}

const char* MessageReader::read_members(const char* from, Field*& expected, Message& message, Row& record,
                                        Row& envelope) {
  const uint64_t serial = ++envelopes_;
  bool repeated = false;
  const auto scan_member = [&](const char* value, Field* field) __attribute__((always_inline)) {
    if (field == type_field_) return read_type(value, message);
    if (field == stream_field_) {
      if (*from == '{' && message.type == MessageType::record && message.usual_spelling && message.stream == nullptr &&
          record.size() == 0 && envelope.size() == 1) {
        opening_.clear();
        opening_.append({from, value});
      }
      return read_stream(value, message);
    }
    if (field != record_field_) {
      repeated |= std::exchange(field->last_object, serial) == serial;
      return scanner_.value(value, field, envelope);
    }
    record.clear();
    return scanner_.value(value, message.stream != nullptr ? message.stream->root : unnamed_root_, record);
  };
  const char* end = scanner_.members(from, envelope_root_, &expected, scan_member);
  if (repeated && end != nullptr) envelope.merge_repeated_members(1);
  envelope.root().extent = static_cast<uint32_t>(envelope.size());
  return end;
}

const Cell* MessageReader::read_text(const char*& at, Field* field) {
  scalar_.clear();
  at = scanner_.value(at, field, scalar_);
  return at != nullptr && scalar_.root().kind == Kind::string ? scalar_.begin() : nullptr;
}

const char* MessageReader::read_type(const char* at, Message& message) {
  message.usual_spelling = true;
  for (const auto& [type, json] : common_types) {
    if (std::memcmp(at, json.data(), json.size()) != 0) continue;
    message.type = type;
    return at + json.size();
  }
  const Cell* text = read_text(at, type_field_);
  message.type = text != nullptr ? MessageType::unknown : MessageType::missing;
  const std::string_view spelling = text != nullptr ? text->string(scratch_) : "";
  for (size_t known = 0; known < type_names.size(); ++known) {
    if (!equal_ignoring_ascii_case(spelling, type_names[known])) continue;
    message.type = static_cast<MessageType>(known);
    message.usual_spelling = spelling == type_names[known];
  }
  return at;
}

const char* MessageReader::read_other_stream(const char* at, Message& message) {
  const Cell* name = read_text(at, stream_field_);
  if (name != nullptr)
    last_stream_ = name->escaped ? &stream_named(name->string(scratch_)) : &stream_spelled(name->json());
  message.stream = name != nullptr ? last_stream_ : nullptr;
  return at;
}

InputStream& MessageReader::stream_named(std::string_view name) {
  spelling_.clear();
  spelling_.append(quote(name));
  return stream_spelled(spelling_.view());
}

// `json` is padded, and as quote() spells it.
InputStream& MessageReader::stream_spelled(std::string_view json) {
  const uint64_t hash = hash_of(json);
  InputStream* stream = index_.find(hash, [&](const InputStream& known) {
    return known.json.size() == json.size() && starts_padded(json.data(), known.json);
  });
  if (stream != nullptr) return *stream;
  Field* root = fields_.add_root();
  stream = &streams_.emplace_back(InputStream{names_.copy(json), root, streams_.size(), root, {}});
  unescape(json.substr(1, json.size() - 2), stream->name);
  index_.insert(hash, stream);
  return *stream;
}

void MessageReader::expect_schema(const InputStream& stream, const Schema& schema) {
  const bool tells_members = schema.knowledge() == Schema::Knowledge::properties_declared;
  streams_[stream.index].root = tells_members
                                    ? roots_by_schema_.try_emplace(schema.fingerprint(), stream.own_root).first->second
                                    : stream.own_root;
}

}  // namespace distributary
