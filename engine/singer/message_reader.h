// Reads one Singer message: its type, its stream, and a RECORD's rows. Members may come in any order.
//
// Threads: one for each worker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/base/arena.h"
#include "engine/base/hash_index.h"
#include "engine/json/field.h"
#include "engine/json/row.h"
#include "engine/json/scanner.h"
#include "engine/schema/schema.h"

namespace distributary {

enum class MessageType : uint8_t { record, schema, state, activate_version, batch, unknown, missing };

// The type's usual spelling.
[[nodiscard]] std::string_view name_of(MessageType type);

// A stream as the input names it.
struct InputStream {
  std::string_view json;  // The name as a JSON string, padded.
  Field* root;
  size_t index;  // Counts up from zero.
  Field* own_root;
  std::string name;
};

struct Message {
  MessageType type = MessageType::missing;
  bool usual_spelling = true;           // Of the type, which may come in any case.
  const InputStream* stream = nullptr;  // Null unless `stream` is there and is text.
};

class MessageReader {
 public:
  explicit MessageReader(FieldTable& fields);

  // Reads the message at `at`, in the text that scanner() was started on, and returns its end. `record` is left empty
  // if there is no such member. If the JSON is invalid it returns null, and `message` holds what was read before the
  // fault.
  [[gnu::always_inline]] const char* read(const char* at, Message& message, Row& record, Row& envelope) {
    record.clear();
    envelope.start_object(envelope_root_);
    // Most messages are a RECORD that opens as the last one did, and comparing is quicker than scanning.
    if (!starts_padded(at, opening_.view())) [[unlikely]] {
      message = {};
      return *at == '{' ? read_members(at, envelope_root_->first, message, record, envelope) : nullptr;
    }
    message = {MessageType::record};
    Field* last = stream_field_;
    at = read_stream(at + opening_.size(), message);
    if (message.stream != nullptr && *at == ',' && record_field_->leads(at + 1)) [[likely]] {
      last = record_field_;
      at = scanner_.value(at + 1 + last->lead_size, message.stream->root, record);
    }
    if (at != nullptr && *at != '}' && *at != ',') [[unlikely]]
      at = scanner_.separator(at, '}');
    if (at == nullptr) [[unlikely]]
      return nullptr;
    return *at == '}' ? at + 1 : read_members(at, last->next, message, record, envelope);
  }

  InputStream& stream_named(std::string_view name);
  // Streams that declare the same properties share their Fields, which then stay in the cache.
  void expect_schema(const InputStream& stream, const Schema& schema);
  Scanner& scanner() { return scanner_; }

 private:
  const char* read_members(const char* from, Field*& expected, Message& message, Row& record, Row& envelope);
  // Moves `at` past the value, or sets it to null for invalid JSON. Returns null unless the value is a string.
  const Cell* read_text(const char*& at, Field* field);
  InputStream& stream_spelled(std::string_view json);
  const char* read_type(const char* at, Message& message);
  [[gnu::always_inline]] const char* read_stream(const char* at, Message& message) {
    if (!starts_padded(at, last_stream_->json)) return read_other_stream(at, message);
    message.stream = last_stream_;
    return at + last_stream_->json.size();
  }
  const char* read_other_stream(const char* at, Message& message);

  FieldTable& fields_;
  Scanner scanner_;
  Field* envelope_root_;
  Field* type_field_;
  Field* stream_field_;
  Field* record_field_;
  Field* unnamed_root_;  // For a record that comes before its stream's name.
  std::deque<InputStream> streams_;
  HashIndex<InputStream> index_;
  std::unordered_map<uint64_t, Field*> roots_by_schema_;
  Arena names_;
  const InputStream* last_stream_;
  Buffer opening_;  // A RECORD up to its stream's name, with nothing but the type before that.
  Buffer spelling_;
  uint64_t envelopes_ = 0;
  Row scalar_;
  std::string scratch_;
};

}  // namespace distributary
