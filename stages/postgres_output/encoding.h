// What a database's character encoding can hold. We always speak UTF-8, which the server converts.
//
// Threads: any, once set() has been called.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace distributary::postgres {

class Encoding {
 public:
  // As `server_encoding` names it.
  void set(std::string_view name);

  [[nodiscard]] bool is_utf8() const { return kind_ == Family::utf8; }
  // SQL_ASCII: it stores any bytes, and takes each for a character.
  [[nodiscard]] bool is_bytes() const { return kind_ == Family::bytes; }
  [[nodiscard]] bool lacks_characters() const { return kind_ == Family::converted; }

  // What the server has said so far. A character that it lacks has the width zero.
  [[nodiscard]] std::optional<size_t> known_width(char32_t character) const;
  void learn(char32_t character, size_t width);

 private:
  enum class Family : uint8_t { utf8, bytes, converted };

  Family kind_ = Family::utf8;
  std::vector<std::atomic<uint8_t>> widths_;  // Each is one more, so that zero means unknown.
};

// The bytes that a character beyond ASCII takes in the database, or zero.
using WidthOf = std::function<size_t(char32_t)>;

[[nodiscard]] bool holds_all(std::string_view text, const WidthOf& width_of);
// Spells a character that the database lacks as in `u65e5`, and cuts a name that would then be too long.
[[nodiscard]] std::string fit_name(std::string_view name, const WidthOf& width_of);
// Writes each character that the database lacks as JSON's escape, for the inside of an E'' literal.
[[nodiscard]] std::string escape_lacking(std::string_view sql, const WidthOf& width_of);
// Replaces the escapes of those characters beyond ASCII that are `wanted` with the characters themselves.
[[nodiscard]] std::string spell_out_escapes(std::string_view json, const std::function<bool(char32_t)>& wanted);

}  // namespace distributary::postgres
