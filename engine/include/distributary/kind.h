#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#pragma GCC visibility push(default)
namespace distributary {

// An integer is a number written without fraction or exponent.
enum class Kind : uint8_t { null, boolean, integer, number, string, array, object };

inline constexpr std::array all_kinds{Kind::null,   Kind::boolean, Kind::integer, Kind::number,
                                      Kind::string, Kind::array,   Kind::object};

constexpr bool is_container(Kind kind) { return kind >= Kind::array; }

// The name that JSON Schema uses.
constexpr std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, all_kinds.size()> names{"null",   "boolean", "integer", "number",
                                                                 "string", "array",   "object"};
  return names[static_cast<size_t>(kind)];
}

class Kinds {
 public:
  constexpr Kinds() = default;
  constexpr Kinds(std::initializer_list<Kind> kinds) {
    for (const Kind kind : kinds) bits_ |= 1U << static_cast<unsigned>(kind);
  }
  static constexpr Kinds any() { return Kinds((1U << all_kinds.size()) - 1); }

  [[nodiscard]] constexpr bool has(Kind kind) const { return overlaps({kind}); }
  [[nodiscard]] constexpr bool overlaps(Kinds other) const { return (bits_ & other.bits_) != 0; }
  [[nodiscard]] constexpr bool within(Kinds other) const { return (bits_ & ~other.bits_) == 0; }
  constexpr Kinds& operator|=(Kinds other) {
    bits_ |= other.bits_;
    return *this;
  }
  constexpr bool operator==(const Kinds&) const = default;

 private:
  constexpr explicit Kinds(unsigned bits) : bits_(bits) {}

  unsigned bits_ = 0;
};

}  // namespace distributary
#pragma GCC visibility pop
