// Turns values into bytes and back. A struct takes part by listing its members in `fields(visit)`.
//
// A number is LEB128. Text, a list, a map and an optional are a count, and then their items.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace distributary {

template <class Value>
concept PackedAsNumber = std::is_integral_v<Value> || std::is_enum_v<Value>;

class ValuePacker {
 public:
  std::string bytes;

  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

 private:
  template <class Value>
  void put(const Value& value) {
    if constexpr (PackedAsNumber<Value>) {
      auto rest = static_cast<uint64_t>(value);
      for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
      bytes += static_cast<char>(rest);
    } else if constexpr (std::ranges::range<Value>) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      const_cast<Value&>(value).fields(*this);
    }
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  template <class First, class Second>
  void put(const std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
};

// Bytes that end too soon give zeros, and set `is_damaged`.
class ValueUnpacker {
 public:
  explicit ValueUnpacker(std::string_view bytes) : rest(bytes) {}

  std::string_view rest;
  bool is_damaged = false;

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

 private:
  uint64_t number() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest.front());
      rest.remove_prefix(1);
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    is_damaged = true;
    return 0;
  }
  size_t count() {
    const uint64_t items = number();
    is_damaged = is_damaged || items > rest.size();
    return is_damaged ? 0 : items;
  }

  template <class Value>
  void get(Value& value) {
    if constexpr (PackedAsNumber<Value>) {
      value = static_cast<Value>(number());
    } else {
      value.fields(*this);
    }
  }
  void get(std::string& text) {
    const size_t size = count();
    text = rest.substr(0, size);
    rest.remove_prefix(size);
  }
  template <class Item>
  void get(std::vector<Item>& items) {
    items.resize(count());
    for (Item& item : items) get(item);
  }
  template <class Key, class Value>
  void get(std::map<Key, Value>& items) {
    for (size_t left = count(); left > 0; --left) {
      std::pair<Key, Value> item;
      get(item);
      items.insert(items.end(), std::move(item));
    }
  }
  template <class First, class Second>
  void get(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class Value>
  void get(std::optional<Value>& value) {
    if (number() != 0) get(value.emplace());
  }
};

template <class Value>
[[nodiscard]] std::string packed(const Value& value) {
  ValuePacker packer;
  packer(value);
  return std::move(packer.bytes);
}

// Nothing, unless the bytes are one such value.
template <class Value>
[[nodiscard]] std::optional<Value> unpacked(std::string_view bytes) {
  ValueUnpacker unpacker(bytes);
  Value value{};
  unpacker(value);
  if (unpacker.is_damaged || !unpacker.rest.empty()) return std::nullopt;
  return value;
}

}  // namespace distributary
