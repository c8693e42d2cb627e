// The scanner against simdjson's validating parser, on valid documents and on damaged ones.
#include "engine/json/scanner.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <simdjson.h>

#include <array>
#include <optional>
#include <random>
#include <regex>
#include <string>

#include "engine/base/limits.h"
#include "engine/json/json_text.h"
#include "engine/json/writer.h"

namespace distributary {
namespace {

// One scanner for all lines, as in a worker, so that what it expects from earlier lines is tested too.
class LineScanner {
 public:
  explicit LineScanner(bool wide = WideVectors::are_available()) : scanner_(fields_, wide) {}

  const Cell* scan(const std::string& text) {
    line_.clear();
    line_.append(text + '\n');
    row_.clear();
    const char* end = scanner_.first_value(line_.view(), root_, row_);
    return end != nullptr && skip_blanks(end) + 1 == line_.end() ? row_.begin() : nullptr;
  }

  // Written from the cells alone, so a wrong name or extent shows.
  std::string rebuilt(const std::string& text) {
    if (scan(text) == nullptr) return "invalid";
    for (Cell& cell : row_) cell.text = is_container(cell.kind) ? nullptr : cell.text;
    Buffer out;
    write_json(row_.root(), out);
    return std::string(out.view());
  }

  std::string as_text(const std::string& text) {
    Buffer out;
    write_as_json_text(*scan(text), out);
    std::string scratch;
    return std::string(scan(std::string(out.view()))->string(scratch));
  }

 private:
  FieldTable fields_;
  Scanner scanner_;
  Field* root_ = fields_.add_root();
  Row row_;
  Buffer line_;
};

class Generator {
 public:
  std::string value(int depth) {
    static constexpr std::array scalars{"null",
                                        "true",
                                        "false",
                                        "0",
                                        "-0",
                                        "7",
                                        "-12345678901234567",
                                        "1.50",
                                        "-0.1e-7",
                                        "2E+3",
                                        R"("")",
                                        R"("plain")",
                                        R"("\"\\\/\b\f\n\r\t\u00e9")",
                                        R"("a text that is longer than two vectors of sixteen bytes, by some way")"};
    static constexpr std::array keys{R"("a")", R"("b")",      R"("ab")",
                                     R"("")",  R"("\u0063")", R"("a key too long for the scanner to expect")"};
    const size_t form = below(depth == 0 ? 2 : depth > 3 ? 1 : 5) + (depth > 3 ? 2 : 0);
    if (form >= 2) return scalars[below(scalars.size())];
    std::string text;
    for (const char* key : keys) {
      if (below(3) != 0) continue;
      text += (text.empty() ? "" : ",") + blank() + (form == 0 ? key + blank() + ':' : "") + blank() +
              value(depth + 1) + blank();
    }
    return form == 0 ? '{' + text + blank() + '}' : '[' + text + blank() + ']';
  }

  std::string damaged(std::string text) {
    constexpr std::string_view bytes = "\"\\{}[],:.-+eE019 \tutx\x01";
    const size_t at = below(text.size());
    return text.replace(at, below(2), below(2), bytes[below(bytes.size())]);
  }

 private:
  size_t below(size_t bound) { return random_() % bound; }
  std::string blank() { return below(12) == 0 ? " " : ""; }

  std::mt19937 random_{1};
};

TEST(Scanner, AgreesWithSimdjson) {
  Generator generator;
  std::array<LineScanner, 2> scanners{LineScanner(), LineScanner(false)};
  simdjson::dom::parser parser;
  const auto minified = [&](const std::string& text) {
    simdjson::dom::element element;
    return parser.parse(text).get(element) == simdjson::SUCCESS ? simdjson::minify(element) : "invalid";
  };
  const std::regex huge_number(R"([eE]\+?[0-9]{3}|[0-9]{19})");
  int refused = 0;
  for (int round = 0; round < 30'000; ++round) {
    LineScanner& scanner = scanners[static_cast<size_t>(round % 2)];
    const std::string valid = generator.value(0);
    ASSERT_EQ(minified(scanner.rebuilt(valid)), minified(valid)) << valid;
    const std::string text = generator.damaged(valid);
    const simdjson::error_code verdict = parser.parse(text).error();
    // simdjson also refuses numbers that no double holds, which we keep.
    if (verdict == simdjson::NUMBER_ERROR && std::regex_search(text, huge_number) && scanner.scan(text) != nullptr)
      continue;
    ASSERT_EQ(scanner.scan(text) != nullptr, verdict == simdjson::SUCCESS) << text;
    refused += verdict == simdjson::SUCCESS ? 0 : 1;
  }
  EXPECT_GT(refused, 10'000);
}

TEST(Scanner, FindsEscapesAcrossItsBlocks) {
  const std::array<std::string, 12> good{"a",     "é",     "n",     "u",     R"(\\)",     R"(\\\\)",
                                         R"(\")", R"(\n)", R"(\/)", R"(\b)", R"(\u00e9)", "0123456789"};
  const std::array<std::string, 6> doubtful{"\\", "\"", "\t", "\\\t", R"(\x)", R"(\u00g)"};
  std::mt19937 random(7);
  LineScanner scanner;
  simdjson::dom::parser parser;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = "[\"";
    for (size_t left = random() % 60; left > 0; --left)
      text += random() % 50 == 0 ? doubtful[random() % doubtful.size()] : good[random() % good.size()];
    text += "\"]";
    ASSERT_EQ(scanner.rebuilt(text), parser.parse(text).error() == simdjson::SUCCESS ? text : "invalid") << text;
  }
}

TEST(Scanner, TakesEveryByteInAStringAsJsonDoes) {
  for (const bool wide : {WideVectors::are_available(), false}) {
    LineScanner scanner(wide);
    for (int byte = 0; byte < 256; ++byte) {
      const std::string text = std::string(R"({"a":"x)") + static_cast<char>(byte) + R"(y"})";
      EXPECT_EQ(scanner.scan(text) != nullptr, byte >= ' ' && byte != '"' && byte != '\\') << byte;
    }
  }
}

TEST(Scanner, FindsTheEndOfAValueOfAnyLengthAtAnyOffset) {
  for (const bool wide : {WideVectors::are_available(), false}) {
    LineScanner scanner(wide);
    for (size_t offset = 0; offset < 9; ++offset) {
      for (size_t size = 1; size < 130; ++size) {
        const std::string digits(size, '7');
        const std::string text = fmt::format(R"({{"{0}":"{1}","n":{1}.{1}}})", std::string(offset, 'k'), digits);
        ASSERT_EQ(scanner.rebuilt(text), text);
      }
    }
  }
}

TEST(Scanner, RefusesMalformedNumbers) {
  LineScanner scanner;
  for (const char* number :
       {"01", "-01", "-", "1.", ".5", "1.e3", "1e", "1e+", "+1", "1.2.3", "1e2e3", "--1", "0x10", "-NaN", "nan"}) {
    EXPECT_EQ(scanner.rebuilt(std::string("[") + number + ']'), "invalid") << number;
  }
}

TEST(Scanner, KeepsWhatPythonWrites) {
  LineScanner scanner;
  EXPECT_EQ(scanner.rebuilt("[1e400, 123456789012345678901234567890123456789]"),
            "[1e400,123456789012345678901234567890123456789]");
  EXPECT_EQ(scanner.rebuilt(R"({"\ud800": "\udc00"})"), R"({"\ud800":"\udc00"})");
  EXPECT_EQ(scanner.rebuilt("[NaN, [Infinity], -Infinity]"), "[null,[null],null]");
  EXPECT_EQ(scanner.rebuilt(R"({"a":1,"b":2,"\u0061":{"c":3,"c":[4]}})"), R"({"a":{"c":[4]},"b":2})");
}

TEST(Scanner, LimitsNesting) {
  LineScanner scanner;
  const auto nested = [](size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(scanner.rebuilt(nested(max_nesting)), nested(max_nesting));
  EXPECT_EQ(scanner.rebuilt(nested(max_nesting + 1)), "invalid");
  EXPECT_EQ(scanner.rebuilt(nested(1'000'000)), "invalid");
}

TEST(JsonText, IsSpelledAsPythonSpellsIt) {
  LineScanner scanner;
  EXPECT_EQ(scanner.as_text("[1.10, -0.0, -0, 1e5, 1.5e1, 0.0000001, 0.000001, 1e400, 12E-1, 0e0, 0.00000000]"),
            "[1.10,-0.0,0,1E+5,15,1E-7,0.000001,1E+400,1.2,0,0E-8]");
  EXPECT_EQ(scanner.as_text("{\"é\": \"😀 \\u00C9\\/\\u0041\\u0022\\u000a\\u0001\x7F\\ud800\"}"),
            R"({"\u00e9":"\ud83d\ude00 \u00c9/A\"\n\u0001\u007f\ud800"})");
}

}  // namespace
}  // namespace distributary
