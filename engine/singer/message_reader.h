// Reads one Singer message: its type, its stream, and a RECORD's rows. Members may come in any order.
//
// Threads: one for each worker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/arena.h"
#include "engine/base/hash_index.h"
#include "engine/json/field.h"
#include "engine/json/row.h"
#include "engine/json/scanner.h"

namespace distributary {

enum class MessageType : uint8_t { record, schema, state, activate_version, batch, unknown, missing };

// The type's usual spelling.
[[nodiscard]] std::string_view name_of(MessageType type);

// A stream as the input names it.
struct InputStream {
  std::string name;
  std::string_view json;  // The name as a JSON string, padded.
  Field* root;
  size_t index;  // Counts up from zero.
};

struct Message {
  MessageType type = MessageType::missing;
  bool usual_spelling = true;           // Of the type, which may come in any case.
  const InputStream* stream = nullptr;  // Null unless `stream` is there and is text.
};

class MessageReader {
 public:
  explicit MessageReader(FieldTable& fields);

  // Reads the message at `at` and returns its end. `record` is left empty if there is no such member.
  // If the JSON is invalid it returns null, and `message` holds what was read before the fault.
  const char* read(const char* at, Message& message, Row& record, Row& envelope);

  InputStream& stream_named(std::string_view name);
  Scanner& scanner() { return scanner_; }

 private:
  // Moves `at` past the value, or sets it to null for invalid JSON.
  std::optional<std::string_view> read_text(const char*& at, Field* field);
  const char* read_type(const char* at, Message& message);
  const char* read_stream(const char* at, Message& message);

  FieldTable& fields_;
  Scanner scanner_;
  Field* envelope_root_;
  Field* type_field_;
  Field* stream_field_;
  Field* record_field_;
  Field* unnamed_root_;  // For a record that comes before its stream's name.
  std::deque<InputStream> streams_;
  HashIndex<InputStream> index_;
  Arena names_;
  const InputStream* last_stream_;
  Row scalar_;
  std::string scratch_;
};

}  // namespace distributary
