// The row view: a JSON value as a flat list of cells, each a field, a kind and a span of the input.
//
// A container's cell is followed by the cells of its contents. Stages edit the list and leave the text where it is;
// only a sink copies it.
//
// Lifetime: cells point into a chunk and into a record's scratch text, so a row is good for one record.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "distributary/kind.h"
#include "engine/json/field.h"

namespace distributary {

struct Cell {
  Field* field;
  const char* text;  // Valid, padded JSON; or null for a container that must be written from its contents.
  uint32_t size;
  uint32_t extent;  // How many cells the value takes, this one included.
  Kind kind;
  bool escaped;  // Whether a string holds a backslash. For a number, whether JSON text must keep its spelling.

  // `json` must be padded.
  static Cell scalar(Field* field, Kind kind, std::string_view json, bool escaped = false) {
    return {field, json.data(), static_cast<uint32_t>(json.size()), 1, kind, escaped};
  }
  static Cell null(Field* field);

  [[nodiscard]] std::string_view json() const { return {text, size}; }
  // A string's value, which is decoded into `scratch` only if it has escapes.
  [[nodiscard]] std::string_view string(std::string& scratch) const {
    return escaped ? decoded(scratch) : std::string_view(text + 1, size - 2);
  }

 private:
  std::string_view decoded(std::string& scratch) const;
};

// The members of an object or the elements of an array, for a range-based loop.
template <class CellType>
class Children {
 public:
  struct Iterator {
    CellType* cell;
    CellType& operator*() const { return *cell; }
    void operator++() { cell += cell->extent; }
    bool operator==(const Iterator&) const = default;
  };

  explicit Children(CellType& container) : container_(&container) {}
  [[nodiscard]] Iterator begin() const { return {container_ + 1}; }
  [[nodiscard]] Iterator end() const { return {container_ + container_->extent}; }

 private:
  CellType* container_;
};

// Gives a value, and so its contents, another path.
void move_to(Cell& cell, Field* field, FieldTable& fields);

// Any change to a row's length invalidates pointers to its cells.
class Row {
 public:
  Row() { grow(); }
  Row(const Row&) = delete;
  Row& operator=(const Row&) = delete;
  ~Row();

  [[nodiscard]] Cell& root() const { return *begin_; }
  [[nodiscard]] Cell* begin() const { return begin_; }
  [[nodiscard]] Cell* end() const { return end_; }
  [[nodiscard]] size_t size() const { return static_cast<size_t>(end_ - begin_); }

  // For whoever builds a row, and so keeps the extents right.
  void end_at(Cell* end) { end_ = end; }
  void clear() { end_ = begin_; }
  Cell& add() {
    if (end_ == limit_) [[unlikely]]
      grow();
    return *end_++;
  }

  void swap(Row& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

  // Adds a copy of another row's value, with its contents.
  Cell& append(const Cell& value) {
    while (value.extent > limit_ - end_) [[unlikely]]
      grow();
    Cell& copy = *end_;
    end_ = value.extent == 1 ? &(copy = value) + 1 : std::copy_n(&value, value.extent, end_);
    return copy;
  }

  // Makes the row an object with no members.
  void start_object(Field* root) {
    clear();
    add() = {root, nullptr, 0, 1, Kind::object, false};
  }
  // Returns the root's new last member, for the caller to set to a scalar.
  Cell& add_member() {
    ++root().extent;
    root().text = nullptr;
    return add();
  }
  // Leaves one of each name among the members from cell `first` to the end, as Python's JSON reader does.
  [[gnu::cold, gnu::noinline]] void merge_repeated_members(size_t first);
  void erase(Cell& member);
  void rename(Cell& top_level_member, std::string_view name, FieldTable& fields);
  // The top-level member of that name. FieldFinder is the quicker way to look in every record.
  [[nodiscard]] Cell* find(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  [[gnu::noinline]] void grow();

  Cell* begin_ = nullptr;
  Cell* end_ = nullptr;
  Cell* limit_ = nullptr;
};

}  // namespace distributary
