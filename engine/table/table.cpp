#include "engine/table/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/hash.h"
#include "engine/base/unicode.h"
#include "engine/json/strings.h"

namespace distributary {
namespace {

uint64_t hash_of_column(uint32_t index, const Column& column) {
  const std::array<uint32_t, 12> facts{index,
                                       static_cast<uint32_t>(column.type.base),
                                       static_cast<uint32_t>(column.type.size),
                                       static_cast<uint32_t>(column.type.scale),
                                       column.may_widen,
                                       column.required,
                                       column.has_default,
                                       column.generated,
                                       column.takes_epochs,
                                       column.digits.whole,
                                       column.digits.fraction,
                                       column.digits.past_double};
  std::string bytes(reinterpret_cast<const char*>(facts.data()), sizeof facts);
  for (const std::string* text : {&column.type.native, &column.owner, &column.name}) bytes.append(*text) += '\0';
  return hash_of(bytes);
}

// Java compares letters by the lower case of their upper case. Full lower-casing, as in Rust, ends a Greek word with
// another sigma, and turns the dotted capital I into an i and a combining dot.
std::string as_readers_fold(std::string_view name) {
  constexpr char32_t dot_above = 0x307;
  if (is_ascii(name)) return to_lower(name);
  std::u32string folded;
  for (const char32_t letter : to_code_points(name)) {
    if (letter != dot_above || !folded.ends_with(U'i')) folded += to_lower(to_upper(letter));
  }
  return to_utf8(folded);
}

}  // namespace

uint64_t Table::hash_of_name(std::string_view name, bool ignore_case) {
  return ignore_case ? hash_of(as_readers_fold(name)) : hash_of(name);
}

uint32_t Table::find(std::string_view name) const {
  const uint64_t hash = hash_of_name(name, names_ignore_case_);
  for (size_t at = hash & (slots_.size() - 1); slots_[at] != absent; at = (at + 1) & (slots_.size() - 1)) {
    if (hashes_[slots_[at]] == hash && columns_[slots_[at]]->name == name) return slots_[at];
  }
  return find(hash);
}

uint32_t Table::add(Column column) {
  const uint32_t added = size();
  // Records keyed by ids make a version for every few columns, so each has little room to spare.
  if (added == columns_.capacity()) {
    columns_.reserve(added + added / 16 + 4);
    hashes_.reserve(columns_.capacity());
  }
  columns_hash_ += hash_of_column(added, column);
  hashes_.push_back(hash_of_name(column.name, names_ignore_case_));
  columns_.push_back(std::make_shared<Column>(std::move(column)));
  if (slots_.size() < size_t{2} * size()) {
    slots_.assign(2 * slots_.size(), absent);
    for (uint32_t earlier = 0; earlier < added; ++earlier) index(earlier);
  }
  index(added);
  return added;
}

void Table::index(uint32_t column) {
  size_t at = hashes_[column] & (slots_.size() - 1);
  while (slots_[at] != absent) at = (at + 1) & (slots_.size() - 1);
  slots_[at] = column;
}

void Table::replace(uint32_t index, Column column) {
  columns_hash_ += hash_of_column(index, column) - hash_of_column(index, *columns_[index]);
  columns_[index] = std::make_shared<Column>(std::move(column));
}

uint64_t Table::fingerprint() const {
  std::string rest = fmt::format("{} {} {}", key ? describe_key(*key) : "", is_stored, timestamp_column);
  for (const std::vector<std::string>& unique : unique_keys) rest += describe_key(unique);
  return columns_hash_ + hash_of(rest);
}

bool Table::is_key(uint32_t index) const {
  return key && std::ranges::any_of(*key, [&](const std::string& name) { return find(name) == index; });
}

bool only_adds_columns(const Table& earlier, const Table& later) {
  if (earlier.size() > later.size()) return false;
  for (uint32_t column = 0; column < earlier.size(); ++column) {
    if (&earlier[column] == &later[column]) continue;
    if (earlier[column].name != later[column].name || earlier[column].type != later[column].type) return false;
  }
  return true;
}

bool same_names(std::vector<std::string> left, std::vector<std::string> right) {
  std::ranges::sort(left);
  std::ranges::sort(right);
  return left == right;
}

std::string describe_key(const std::vector<std::string>& key) {
  std::string text;
  for (const std::string& name : key) text += (text.empty() ? "" : ", ") + quote(name);
  return '(' + text + ')';
}

}  // namespace distributary
