// Holds the values made for one record, and frees them all at once.
#pragma once

#include <cstddef>
#include <deque>
#include <memory_resource>
#include <string>
#include <string_view>
#include <utility>

#include "distributary/json.h"
#include "engine/base/arena.h"
#include "engine/json/row.h"
#include "stages/map/python/value.h"

namespace distributary::python {

class Heap final : public std::pmr::memory_resource {
 public:
  static constexpr size_t max_bytes = size_t{1} << 30;

  explicit Heap(size_t limit = max_bytes) : limit_(limit) {}

  void clear();
  // Raises if that many more bytes would pass the limit. Call it before building something whose size is a product.
  void check_room(size_t count, size_t bytes_each = 1) const;

  Value text(std::string_view text, Type type = Type::text);
  Value decimal(Decimal decimal);
  // A small int if it fits. The exponent must be zero.
  Value whole_number(Decimal number);
  Value list(Values items, Type type = Type::list);
  Values values() { return Values(this); }
  Value dict(Type type = Type::dict);
  Value timezone(Timezone zone) { return {Type::timezone, 0, make<Timezone>(zone)}; }

  // Text is borrowed from the input where it can be, and an object's members are only decoded when they are used.
  Value value_of(const Cell& cell);
  Value value_of(const Json& json);

  // With this set, looking up a member twice gives the same object, as mutating methods need.
  bool keeps_identity = false;

 private:
  template <class Object, class... Arguments>
  Object* make(Arguments&&... arguments) {
    return new (allocate(sizeof(Object), alignof(Object))) Object(std::forward<Arguments>(arguments)...);
  }

  Value number(std::string_view json, Kind kind);
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* /*place*/, size_t /*bytes*/, size_t /*alignment*/) override {}
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  size_t limit_;
  Arena arena_;
  size_t used_ = 0;
  std::deque<Decimal> decimals_;  // Reused from record to record.
  size_t decimals_used_ = 0;
  std::string scratch_;
};

}  // namespace distributary::python
