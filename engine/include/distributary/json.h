// A JSON tree for settings, schemas and single values. It keeps member order and every digit of a number.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributary/kind.h"

#pragma GCC visibility push(default)
namespace distributary {

class Json {
 public:
  struct Member;
  struct Fault {
    size_t offset = 0;
    std::string_view expected;
  };

  // Member is incomplete here, so these cannot be defined here.
  Json();
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  Json(std::string text);
  Json(std::string_view text);
  Json(const char* text);
  template <std::integral Integer>
  Json(Integer value)
      : Json(std::same_as<Integer, bool> ? boolean(value != 0) : Json(Kind::integer, std::to_string(value))) {}
  Json(double value);  // NaN and the infinities become null.
  static Json boolean(bool value);
  static Json integer(uint64_t value);
  static Json number(std::string digits);
  static Json array(std::vector<Json> items = {});
  static Json object();
  static Json object(std::vector<Member> members);
  // Nothing, if `text` is not one JSON document.
  static std::optional<Json> parse(std::string_view text);
  static std::optional<Json> parse(std::string_view text, Fault& fault);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
  // A string's value, or the JSON text of another scalar.
  [[nodiscard]] const std::string& text() const { return text_; }
  // Nothing unless text() is a 64-bit integer.
  [[nodiscard]] std::optional<int64_t> to_integer() const;
  // Both are empty for a value of another kind.
  [[nodiscard]] const std::vector<Json>& items() const { return items_; }
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  std::vector<Json>& items() { return items_; }
  std::vector<Member>& members() { return members_; }

  // These search the members one by one, so do not call them for each member of a large object.
  [[nodiscard]] const Json* find(std::string_view name) const;
  [[nodiscard]] Json* find(std::string_view name);
  [[nodiscard]] const Json& operator[](std::string_view name) const;  // Null when absent.
  Json& set(std::string_view name, Json value);
  void erase(std::string_view name);

  [[nodiscard]] std::string dump() const;
  [[nodiscard]] std::string pretty() const;
  // The same text for values that differ only in the order of members.
  [[nodiscard]] std::string canonical() const;

  bool operator==(const Json& other) const;

 private:
  friend class JsonBuilder;

  Json(Kind kind, std::string text);

  Kind kind_ = Kind::null;
  std::string text_ = "null";
  std::vector<Json> items_;
  std::vector<Member> members_;
};

struct Json::Member {
  std::string name;
  Json value;

  bool operator==(const Member&) const = default;
};

}  // namespace distributary
#pragma GCC visibility pop
