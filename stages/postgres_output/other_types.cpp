#include "stages/postgres_output/other_types.h"

#include <fmt/core.h>

#include <charconv>

#include "engine/base/unicode.h"
#include "engine/json/writer.h"

namespace distributary::postgres {
namespace {

std::string text_of(const Cell& cell) {
  if (std::string decoded; cell.kind == Kind::string) return std::string(cell.string(decoded));
  Buffer json;
  write_json(cell, json);
  return std::string(json.view());
}

std::string array_text_of(const Cell& cell) {
  if (cell.kind == Kind::null) return "NULL";
  std::string text;
  if (cell.kind == Kind::array) {
    for (const Cell& element : Children(cell)) text += (text.empty() ? "" : ",") + array_text_of(element);
    return '{' + text + '}';
  }
  for (const char byte : text_of(cell)) text.append(is_in("\"\\", byte) ? "\\" : "") += byte;
  return '"' + text + '"';
}

std::optional<std::string> ask(Connection& connection, const std::string& type, uint32_t oid, const std::string& text) {
  try {
    // The cast applies the column's length or precision, and would cut the value to fit.
    const Result result =
        connection.run_with(fmt::format("SELECT $1::{0} WHERE $1::{0}::text = $1::text", type), oid, text);
    return result.rows() == 0 ? std::nullopt : std::optional(std::string(result.at(0, 0)));
  } catch (const ServerError& error) {
    // Bad data, a domain's constraint, a syntax of the type's own, a type that has no binary form, or an
    // escape that the database cannot convert.
    if (error.state.starts_with("22") || error.state.starts_with("23") || error.state.starts_with("42") ||
        error.state == "0A000" || error.state == "XX000")
      return std::nullopt;
    throw;
  }
}

}  // namespace

std::optional<std::string_view> uuid_bytes(const Cell& cell, Arena& scratch) {
  constexpr std::string_view form = "\"00000000-0000-0000-0000-000000000000\"";
  if (cell.kind != Kind::string || cell.size != form.size()) return std::nullopt;
  char* out = scratch.reserve(form.size());
  for (size_t at = 1; at + 1 < form.size(); at += 2) {
    if (form[at] == '-' && cell.text[at] != '-') return std::nullopt;
    if (form[at] == '-') ++at;
    uint8_t byte = 0;
    if (std::from_chars(cell.text + at, cell.text + at + 2, byte, 16).ptr != cell.text + at + 2) return std::nullopt;
    *out++ = static_cast<char>(byte);
  }
  return scratch.keep(out);
}

std::optional<std::string_view> OtherTypes::convert(Connection& connection, const std::string& type, const Cell& cell,
                                                    Arena& scratch) {
  constexpr size_t most_remembered = size_t{16} << 20;
  constexpr size_t entry_bytes = 128;
  if (bytes_remembered_ > most_remembered) *this = {};
  Type& known = types_[type];
  if (known.oid == 0)
    known.oid = static_cast<uint32_t>(
        std::stoul(std::string(connection.run(fmt::format("SELECT {}::regtype::oid", literal(type))).at(0, 0))));
  const std::string text = cell.kind == Kind::array && type.ends_with("[]") ? array_text_of(cell) : text_of(cell);
  auto answer = known.answers.find(text);
  if (answer == known.answers.end()) {
    answer = known.answers.emplace(text, ask(connection, type, known.oid, text)).first;
    bytes_remembered_ += entry_bytes + 2 * text.size();
  }
  const std::optional<std::string>& bytes = answer->second;
  return bytes ? std::optional(scratch.copy(*bytes)) : std::nullopt;
}

}  // namespace distributary::postgres
