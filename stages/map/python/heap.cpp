#include "stages/map/python/heap.h"

#include <fmt/core.h>

#include <charconv>

#include "stages/map/python/dict.h"

namespace distributary::python {

void Heap::clear() {
  arena_.clear();
  used_ = 0;
  decimals_used_ = 0;
}

void Heap::check_room(size_t count, size_t bytes_each) const {
  if (__builtin_mul_overflow(count, bytes_each, &count) || count > limit_ - used_) {
    raise(fmt::format("the values for one record would take more than the limit of {} MiB", limit_ >> 20));
  }
}

void* Heap::do_allocate(size_t bytes, size_t alignment) {
  check_room(bytes);
  used_ += bytes;
  return arena_.allocate(bytes, alignment);
}

Value Heap::text(std::string_view text, Type type) {
  char* copy = static_cast<char*>(do_allocate(text.size(), 1));
  text.copy(copy, text.size());
  return borrowed({copy, text.size()}, type);
}

Value Heap::decimal(Decimal decimal) {
  check_room(sizeof decimal + decimal.digits.size());
  used_ += sizeof decimal + decimal.digits.size();
  if (decimals_used_ == decimals_.size()) decimals_.emplace_back();
  return {Type::decimal, 0, &(decimals_[decimals_used_++] = std::move(decimal))};
}

Value Heap::whole_number(Decimal number) {
  uint64_t size = 0;
  const std::errc failure = std::from_chars(number.digits.data(), number.digits.data() + number.digits.size(), size).ec;
  if (failure == std::errc() && size <= uint64_t{INT64_MAX} + (number.negative ? 1 : 0)) {
    return integer(static_cast<int64_t>(number.negative ? 0 - size : size));
  }
  return {Type::big_integer, 0, decimal(std::move(number)).pointer};
}

Value Heap::list(Values items, Type type) { return {type, 0, make<List>(List{Values(std::move(items), this)})}; }

Value Heap::dict(Type type) { return {type, 0, make<Dict>(*this, nullptr)}; }

Value Heap::number(std::string_view json, Kind kind) {
  if (int64_t small = 0;
      kind == Kind::integer && std::from_chars(json.data(), json.data() + json.size(), small).ec == std::errc()) {
    return integer(small);
  }
  std::optional<Decimal> exact = Decimal::parse(json);
  if (!exact) raise("a number's exponent is too large");
  return kind == Kind::integer ? whole_number(std::move(*exact)) : decimal(std::move(*exact));
}

Value Heap::value_of(const Cell& cell) {
  switch (cell.kind) {
    case Kind::null:
      return none;
    case Kind::boolean:
      return boolean(cell.text[0] == 't');
    case Kind::string:
      return cell.escaped ? text(cell.string(scratch_)) : borrowed(cell.string(scratch_));
    case Kind::object:
      return {Type::dict, 0, make<Dict>(*this, &cell)};
    case Kind::array: {
      Values items = values();
      for (const Cell& element : Children(cell)) items.push_back(value_of(element));
      return list(std::move(items));
    }
    default:
      return number(cell.json(), cell.kind);
  }
}

Value Heap::value_of(const Json& json) {
  switch (json.kind()) {
    case Kind::null:
      return none;
    case Kind::boolean:
      return boolean(json.text() == "true");
    case Kind::string:
      return borrowed(json.text());
    case Kind::object: {
      const Value object = dict();
      for (const auto& [name, member] : json.members()) object.dict().set(borrowed(name), value_of(member));
      return object;
    }
    case Kind::array: {
      Values items = values();
      for (const Json& element : json.items()) items.push_back(value_of(element));
      return list(std::move(items));
    }
    default:
      return number(json.text(), json.kind());
  }
}

}  // namespace distributary::python
