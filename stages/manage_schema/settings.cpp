#include "stages/manage_schema/settings.h"

#include <openssl/evp.h>

#include <array>

#include "engine/base/unicode.h"

namespace distributary {
namespace {

bool is_allowed(char32_t letter) {
  if (letter >= 0x80) return is_letter(letter) || is_combining_mark(letter);
  const auto byte = static_cast<char>(letter);
  return is_ascii_letter(byte) || is_ascii_digit(byte) || is_in("_ $-", byte);
}

std::string md5_of(std::string_view text) {
  std::array<char, 16> digest{};
  EVP_Digest(text.data(), text.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr, EVP_md5(), nullptr);
  return to_hex({digest.data(), digest.size()});
}

// Jitsu's rule, so that its tables can be taken over.
std::string clean(std::string_view member) {
  if (member.empty()) return "_unnamed";
  std::string name;
  bool after_gap = false;
  for (const char32_t letter : to_code_points(to_nfc(member))) {
    const bool gap = !is_allowed(letter);
    if (!gap || !after_gap) append_code_point(name, gap ? U'_' : letter);
    after_gap = gap;
  }
  return name == "_" && member != name ? "column_" + md5_of(member) : name;
}

}  // namespace

std::string ManageSettings::column_name(std::string_view member) const {
  return store ? store->column_name(clean(member)) : clean(member);
}

ColumnType ManageSettings::storable(const ColumnType& type) const {
  if (store) return store->nearest_type(type);
  return type.base == ColumnType::Base::other ? ColumnType::of(ColumnType::Base::text) : type;
}

}  // namespace distributary
