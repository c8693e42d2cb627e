// One version of a table's definition, and the typed values of a row. A version never changes once it is shared.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/json/row.h"
#include "engine/table/column_type.h"
#include "engine/table/digits.h"

namespace distributary {

inline constexpr const char* unmapped_column = "_unmapped_data";
inline constexpr const char* version_column = "_sdc_table_version";
inline constexpr const char* deletion_column = "_sdc_deleted_at";
// A member named so holds the type of the object around it.
inline constexpr std::string_view object_hint = "__sql_type";
// A member named so, and then as a column, holds that column's type.
inline constexpr std::string_view hint_prefix = "__sql_type_";

// For the value of a record's deletion_column.
inline bool marks_deletion(const Cell& value) {
  return value.kind == Kind::string    ? value.size > 2
         : value.kind == Kind::boolean ? value.json() == "true"
                                       : value.kind != Kind::null;
}

struct Column {
  std::string name;
  ColumnType type;
  bool may_widen = false;  // Nobody asked for its type by name.
  // Only columns that others made have these.
  bool required = false;
  bool has_default = false;
  bool generated = false;

  bool takes_epochs = false;  // Somebody asked for a timestamp by name.
  Digits digits = {};         // Kept while it may widen.
  std::string owner = {};     // See member_path.h. Empty for our own columns, and until a member takes one over.

  bool operator==(const Column&) const = default;
};

// A cell as its column stores it.
struct Value {
  uint32_t column;
  bool is_null;  // Only where leaving the value out would give the column's default.
  union {
    int64_t integer;  // Also a boolean; a timestamp's microseconds, and a date's days, since 1970.
    double number;
  };
  std::string_view text;  // Also JSON, a decimal's digits, and the destination's own form of another type.
  const Cell* source;
};

class Table {
 public:
  static constexpr uint32_t absent = UINT32_MAX;

  explicit Table(bool names_ignore_case = false) : names_ignore_case_(names_ignore_case) {}
  // What stands for a column's name.
  [[nodiscard]] static uint64_t hash_of_name(std::string_view name, bool ignore_case);

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(columns_.size()); }
  [[nodiscard]] const Column& operator[](uint32_t index) const { return *columns_[index]; }
  // Of several that readers take for one name, it prefers the one that is spelled so.
  [[nodiscard]] uint32_t find(std::string_view name) const;
  [[nodiscard]] uint32_t find(uint64_t hash) const {
    for (size_t at = hash & (slots_.size() - 1);; at = (at + 1) & (slots_.size() - 1)) {
      const uint32_t index = slots_[at];
      if (index == absent || hashes_[index] == hash) return index;
    }
  }

  // `guess` is where it was last time, in this table or another.
  [[nodiscard]] uint32_t find(uint64_t hash, uint32_t& guess) const {
    return guess < size() && hashes_[guess] == hash ? guess : guess = find(hash);
  }

  uint32_t add(Column column);
  void replace(uint32_t index, Column column);
  [[nodiscard]] uint64_t fingerprint() const;
  [[nodiscard]] bool is_key(uint32_t index) const;

  // Unset until the stream's first record has decided it.
  std::optional<std::vector<std::string>> key;
  std::string timestamp_column;
  // Whether it was in the destination before this run, and what the destination keeps unique: the primary key first.
  bool is_stored = false;
  std::vector<std::vector<std::string>> unique_keys;

 private:
  void index(uint32_t column);

  std::vector<std::shared_ptr<const Column>> columns_;  // Versions share them.
  std::vector<uint64_t> hashes_;
  std::vector<uint32_t> slots_{absent};
  uint64_t columns_hash_ = 0;
  bool names_ignore_case_;
};

using TablePtr = std::shared_ptr<const Table>;

[[nodiscard]] bool only_adds_columns(const Table& earlier, const Table& later);
[[nodiscard]] bool same_names(std::vector<std::string> left, std::vector<std::string> right);
// For messages, as in `("id", "name")`.
[[nodiscard]] std::string describe_key(const std::vector<std::string>& key);

}  // namespace distributary
