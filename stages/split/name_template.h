// A stream name with places for record values: `{a.b}` is a path, `{@stream}` the incoming name, `{{` a brace.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/json/path.h"

namespace distributary {

enum class NameCase : uint8_t { preserve, lower, hash };

// A record's value for each of the template's fields, as text; nothing where it has no usable one.
using SplitKey = std::vector<std::optional<std::string>>;

class NameTemplate {
 public:
  // Throws an Error, without a place, if the text is malformed.
  NameTemplate(std::string text, NameCase name_case);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] NameCase name_case() const { return case_; }
  [[nodiscard]] const std::vector<Path>& fields() const { return fields_; }

  // Gives the same key for values that count as the same.
  [[nodiscard]] SplitKey normalise(SplitKey key) const;
  [[nodiscard]] std::string name(std::string_view incoming_stream, const SplitKey& normalised_key) const;
  // Matches every name that it can give.
  [[nodiscard]] std::string glob(std::string_view incoming_stream) const;

 private:
  struct Part {
    enum class Type : uint8_t { text, incoming_stream, field };

    Type type;
    std::string text = {};
    size_t field = 0;
  };

  void add_placeholder(std::string_view inside);
  [[nodiscard]] std::string name_part(const std::string& value) const;

  std::string text_;
  NameCase case_;
  std::vector<Part> parts_;
  std::vector<Path> fields_;
};

}  // namespace distributary
