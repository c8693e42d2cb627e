#pragma once

#include <unordered_map>
#include <utility>

#include "engine/json/field.h"

namespace distributary {

// What one step has worked out about each Field. The entry is remembered in the Field itself, so the hash table is
// only consulted when three steps take turns on the same Field. It must live as long as the FieldTable is in use.
template <class Entry>
class FieldMap {
 public:
  FieldMap() = default;
  FieldMap(const FieldMap&) = delete;
  FieldMap& operator=(const FieldMap&) = delete;

  // `make(field)` is called the first time a field is met, and may itself call at().
  template <class Make>
  Entry& at(Field* field, const Make& make) {
    if (field->memo_owner != this) [[unlikely]]
      remember(field, make);
    return *static_cast<Entry*>(field->memo);
  }

  template <class Change>
  void change_all(const Change& change) {
    for (auto& [field, entry] : entries_) change(entry);
  }

 private:
  template <class Make>
  [[gnu::noinline]] void remember(Field* field, const Make& make) {
    std::swap(field->memo_owner, field->older_memo_owner);
    std::swap(field->memo, field->older_memo);
    if (field->memo_owner == this) return;
    auto found = entries_.find(field);
    if (found == entries_.end()) found = entries_.emplace(field, make(field)).first;
    field->memo_owner = this;
    field->memo = &found->second;
  }

  std::unordered_map<const Field*, Entry> entries_;
};

}  // namespace distributary
