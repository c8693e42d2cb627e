// A set of numbers that mostly come in unbroken spans.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace distributary {

class NumberSet {
 public:
  struct Span {
    uint32_t first;
    uint32_t last;

    bool operator==(const Span&) const = default;
    void fields(auto& visit) { visit(first, last); }
  };

  // In any order, and with repeats.
  [[nodiscard]] static NumberSet of(std::vector<uint32_t> numbers);
  // As in `3,7-12`.
  [[nodiscard]] static std::optional<NumberSet> parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  // It may not start before the last span does.
  void append(Span span);
  [[nodiscard]] NumberSet with(const NumberSet& other) const;
  [[nodiscard]] NumberSet without(const NumberSet& other) const;

  [[nodiscard]] bool empty() const { return spans_.empty(); }
  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }
  [[nodiscard]] bool contains(uint32_t number) const { return first_from(number) == number; }
  [[nodiscard]] std::optional<uint32_t> first_from(uint32_t number) const;
  [[nodiscard]] std::optional<uint32_t> last_up_to(uint32_t number) const;
  void for_each(const auto& visit) const {
    for (const Span& span : spans_) {
      for (uint64_t number = span.first; number <= span.last; ++number) visit(static_cast<uint32_t>(number));
    }
  }

  // Whether it could have been made by the methods above, of numbers below `end`.
  [[nodiscard]] bool is_valid_below(uint64_t end) const;
  bool operator==(const NumberSet&) const = default;
  void fields(auto& visit) { visit(spans_); }

 private:
  std::vector<Span> spans_;  // In order, and apart.
};

}  // namespace distributary
