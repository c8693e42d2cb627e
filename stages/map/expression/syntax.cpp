#include "stages/map/expression/syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/unicode.h"
#include "stages/map/expression/cursor.h"

namespace distributary::python {
namespace {

using Form = Node::Form;

struct Quoting {
  std::string_view quote;
  bool raw, bytes, formatted;
};

class Parser {
 public:
  explicit Parser(std::string_view source) : at_(source) {}

  Node whole() {
    if (at_.rest.starts_with(' ') || at_.rest.starts_with('\t')) at_.fail("an expression may not start with a blank");
    skip_lines();
    Node node = expressions({";", "\n", "\r"});
    const bool ended = at_.take(";") || at_.sees("\n") || at_.sees("\r");
    skip_lines();
    if (!at_.rest.empty()) ended ? at_.fail("there may be only one expression") : at_.expect("an operator or the end");
    return node;
  }

 private:
  // Counts both brackets and recursion.
  class Depth {
   public:
    Depth(Parser& parser, size_t brackets) : parser_(parser), brackets_(brackets) {
      parser.at_.open_brackets += brackets;
      if (parser.at_.open_brackets > max_brackets)
        parser.at_.fail(fmt::format("brackets are nested more than {} deep", max_brackets));
      if (++parser.depth_ > max_expression_height) parser.too_deep();
    }
    Depth(const Depth&) = delete;
    Depth& operator=(const Depth&) = delete;
    ~Depth() {
      --parser_.depth_;
      parser_.at_.open_brackets -= brackets_;
    }

   private:
    Parser& parser_;
    size_t brackets_;
  };

  [[noreturn]] void too_deep() const {
    at_.fail(fmt::format("the expression chains or nests more than {} operations", max_expression_height));
  }

  void skip_lines() {
    const Depth as_in_brackets(*this, 1);
    at_.skip_blanks();
  }

  void add(Node& parent, Node child) const {
    parent.height = std::max(parent.height, child.height + 1);
    if (parent.height > max_expression_height) too_deep();
    parent.children.push_back(std::move(child));
  }

  template <class... Children>
  Node make(Form form, std::string_view text, Children... children) const {
    Node node{.form = form, .text = std::string(text)};
    (add(node, std::move(children)), ...);
    return node;
  }

  bool sees_any(std::initializer_list<std::string_view> tokens) {
    return std::ranges::any_of(tokens, [this](std::string_view token) { return at_.sees(token); }) || at_.rest.empty();
  }

  // One expression, or a tuple of several without brackets.
  Node expressions(std::initializer_list<std::string_view> ends) {
    return tuple_from(expression(), ends, &Parser::expression);
  }

  Node tuple_from(Node first, std::initializer_list<std::string_view> ends, Node (Parser::*next)()) {
    if (!at_.sees(",")) return first;
    Node tuple = make(Form::collection, "", std::move(first));
    tuple.type = Type::tuple;
    while (at_.take(",") && !sees_any(ends)) add(tuple, (this->*next)());
    return tuple;
  }

  Node expression() {
    const Depth depth(*this, 0);
    Node value = disjunction();
    if (!at_.take("if")) return value;
    Node condition = disjunction();
    at_.expect("else");
    return make(Form::conditional, "", std::move(condition), std::move(value), expression());
  }

  Node logic(std::string_view word, Node (Parser::*operand)()) {
    Node first = (this->*operand)();
    if (!at_.sees(word)) return first;
    Node node = make(Form::logic, word, std::move(first));
    while (at_.take(word)) add(node, (this->*operand)());
    return node;
  }

  Node disjunction() { return logic("or", &Parser::conjunction); }
  Node conjunction() { return logic("and", &Parser::negation); }

  Node negation() {
    if (!at_.take("not")) return comparison();
    const Depth depth(*this, 0);
    return make(Form::negation, "", negation());
  }

  std::string comparator() {
    for (const char* symbol : {"==", "!=", "<=", ">=", "<", ">", "in"}) {
      if (at_.take(symbol)) return symbol;
    }
    if (at_.take("is")) return at_.take("not") ? "is not" : "is";
    if (!at_.take("not")) return {};
    at_.expect("in");
    return "not in";
  }

  Node comparison() {
    Node first = arithmetic(0);
    std::string symbol = comparator();
    if (symbol.empty()) return first;
    Node node = make(Form::comparison, "", std::move(first));
    for (; !symbol.empty(); symbol = comparator()) {
      node.words.push_back(symbol);
      add(node, arithmetic(0));
    }
    return node;
  }

  Node arithmetic(int weakest) {
    constexpr std::array strengths{4, 4, 5, 5, 5, 5, -1, 3, 3, 2, 0, 1};  // By Operator; with_sign() reads a power.
    Node left = with_sign();
    for (size_t index = 0; index < strengths.size(); ++index) {
      const auto operation = static_cast<Operator>(index);
      if (strengths[index] < weakest || !at_.take(symbol_of(operation))) continue;
      left = make(Form::arithmetic, "", std::move(left), arithmetic(strengths[index] + 1));
      left.operation = operation;
      index = SIZE_MAX;  // Look for another, from the start.
    }
    return left;
  }

  Node with_sign() {
    const Depth depth(*this, 0);
    for (const char* sign : {"-", "+", "~"}) {
      if (at_.take(sign)) return make(Form::sign, sign, with_sign());
    }
    Node base = with_trailers(atom());
    if (!at_.take("**")) return base;
    Node power = make(Form::arithmetic, "", std::move(base), with_sign());
    power.operation = Operator::power;
    return power;
  }

  Node with_trailers(Node node) {
    for (;;) {
      if (at_.take(".")) {
        node = make(Form::attribute, at_.take_name(), std::move(node));
      } else if (at_.take("(")) {
        node = call(std::move(node));
      } else if (at_.take("[")) {
        node = subscript(std::move(node));
      } else {
        return node;
      }
    }
  }

  Node call(Node function) {
    const Depth depth(*this, 1);
    Node node = make(Form::call, "", std::move(function));
    while (!at_.sees(")")) {
      if (at_.sees("*") || at_.sees("**")) at_.fail("* and ** in a call are not supported");
      Node argument = expression();
      if (argument.form == Form::name && at_.take("=")) {
        node.words.push_back(argument.text);
        argument = expression();
      } else if (!node.words.empty()) {
        at_.fail("an argument without a name follows one with a name");
      } else if (at_.sees("for") && node.children.size() == 1) {
        add(node, comprehension(Type::list, std::move(argument)));
        break;
      }
      add(node, std::move(argument));
      if (!at_.take(",")) break;
    }
    at_.expect(")");
    return node;
  }

  Node subscript(Node collection) {
    const Depth depth(*this, 1);
    const auto bound = [this] { return sees_any({":", "]"}) ? Node() : expression(); };
    Node node = make(Form::subscript, "", std::move(collection), at_.sees(":") ? Node() : expressions({"]"}));
    if (at_.take(":")) {
      node.form = Form::slice;
      add(node, bound());
      add(node, at_.take(":") ? bound() : Node());
    }
    at_.expect("]");
    return node;
  }

  Node target() {
    const Depth depth(*this, 0);
    const char* close = at_.take("(") ? ")" : at_.take("[") ? "]" : nullptr;
    if (close == nullptr) return make(Form::name, at_.take_name());
    Node node = tuple_from(target(), {close}, &Parser::target);
    at_.expect(close);
    return node;
  }

  Node comprehension(Type type, Node element) {
    if (type == Type::set) at_.fail("a set comprehension is not supported; use set(... for ...)");
    if (element.form == Form::unpacking) at_.fail("a comprehension cannot unpack");
    Node node = make(Form::comprehension, "", std::move(element));
    node.type = type == Type::dict ? type : Type::list;
    while (at_.take("for")) {
      Node names = tuple_from(target(), {"in"}, &Parser::target);
      at_.expect("in");
      add(node, make(Form::for_clause, "", std::move(names), disjunction()));
      while (at_.take("if")) add(node, make(Form::if_clause, "", disjunction()));
      if (node.children.size() > max_expression_height) too_deep();
    }
    return node;
  }

  // Braces hold a dict until an item turns out to have no key.
  Node item(Node& collection) {
    if (at_.take(collection.type == Type::dict ? "**" : "*")) {
      if (collection.type != Type::dict && collection.type != Type::list) at_.fail("* is only supported in a list");
      return make(Form::unpacking, "", arithmetic(0));
    }
    Node first = expression();
    if (collection.type == Type::dict && collection.children.empty() && !at_.sees(":")) collection.type = Type::set;
    if (collection.type != Type::dict) return first;
    at_.expect(":");
    return make(Form::pair, "", std::move(first), expression());
  }

  Node collection(Type type, std::string_view close) {
    const Depth depth(*this, 1);
    Node node{.form = Form::collection, .type = type};
    while (!at_.sees(close)) {
      Node next = item(node);
      if (node.children.empty() && (at_.sees("for") || (type == Type::tuple && !at_.sees(",")))) {
        node = at_.sees("for") ? comprehension(node.type, std::move(next)) : std::move(next);
        break;
      }
      add(node, std::move(next));
      if (!at_.take(",")) break;
    }
    at_.expect(close);
    return node;
  }

  Node atom() {
    if (at_.take("(")) return collection(Type::tuple, ")");
    if (at_.take("[")) return collection(Type::list, "]");
    if (at_.take("{")) return collection(Type::dict, "}");
    if (const std::optional<Quoting> quoting = take_quoting()) return strings(*quoting);
    const std::string_view rest = at_.rest;
    if (!rest.empty() && is_ascii_digit(rest[rest[0] == '.' && rest.size() > 1 ? 1 : 0])) {
      const std::string_view number = at_.take_number();
      const bool is_float =
          number.find_first_of(".eE") != std::string_view::npos && number.find_first_of("xX") == std::string_view::npos;
      if (!is_float && number[0] == '0' && number.size() > 1 && !is_ascii_letter(number[1]) &&
          number.find_first_not_of("0_") != std::string_view::npos) {
        at_.fail("an integer may not start with 0");
      }
      return {.form = Form::literal, .text = std::string(number), .type = is_float ? Type::floating : Type::integer};
    }
    for (const char* word : {"None", "True", "False"}) {
      if (at_.take(word))
        return {.form = Form::literal, .text = word, .type = word[0] == 'N' ? Type::none : Type::boolean};
    }
    return make(Form::name, at_.take_name());
  }

  std::optional<Quoting> take_quoting() {
    const std::string prefix = to_lower(at_.peek_word());
    constexpr std::array prefixes{"", "r", "u", "b", "f", "br", "rb", "fr", "rf"};
    if (std::ranges::find(prefixes, prefix) == prefixes.end()) return std::nullopt;
    for (const std::string_view quote : {"'''", R"(""")", "'", "\""}) {
      if (!at_.rest.substr(prefix.size()).starts_with(quote)) continue;
      at_.rest.remove_prefix(prefix.size() + quote.size());
      return Quoting{quote, is_in(prefix, 'r'), is_in(prefix, 'b'), is_in(prefix, 'f')};
    }
    return std::nullopt;
  }

  // Strings that stand side by side are one.
  Node strings(const Quoting& first) {
    Node node{.form = Form::f_string};
    for (std::optional<Quoting> next = first; next; next = take_quoting()) {
      if (next->bytes != first.bytes) at_.fail("bytes and text cannot stand side by side");
      add_string_parts(node, *next, next->quote);
      at_.rest.remove_prefix(next->quote.size());
    }
    if (node.children.size() > 1) return node;
    node.children[0].type = first.bytes ? Type::bytes : Type::text;
    return std::move(node.children[0]);
  }

  // Adds literals, with a formatted value between each two, up to `end`.
  void add_string_parts(Node& node, const Quoting& quoting, std::string_view end) {
    std::string_view& rest = at_.rest;
    while (node.children.empty() || node.children.back().form != Form::literal || !rest.starts_with(end)) {
      if (node.children.empty() || node.children.back().form != Form::literal) {
        add(node, {.form = Form::literal, .type = Type::text});
        continue;
      }
      std::string& text = node.children.back().text;
      if (rest.empty() || rest.starts_with(quoting.quote) || (rest[0] == '\n' && quoting.quote.size() == 1))
        at_.fail("a string is not closed");
      if (quoting.bytes && !is_ascii(rest.substr(0, 1))) at_.fail("bytes may only hold ASCII characters");
      const bool is_brace = quoting.formatted && is_in("{}", rest[0]);
      const bool is_doubled = is_brace && end != "}" && rest.size() > 1 && rest[1] == rest[0];
      if (rest[0] == '\\' && !quoting.raw) {
        at_.take_escape(text, quoting.bytes);
      } else if (is_brace && !is_doubled) {
        add(node, formatted(quoting, text));
      } else {
        const bool shields_next = rest[0] == '\\' && rest.size() > 1 && is_in("\\'\"\n", rest[1]);
        text += rest.substr(0, shields_next ? 2 : 1);
        rest.remove_prefix(shields_next || is_doubled ? 2 : 1);
      }
    }
  }

  Node formatted(const Quoting& quoting, std::string& text_before) {
    const Depth depth(*this, 1);
    at_.expect("{");
    const char* start = at_.rest.data();
    Node node = make(Form::formatted, "", expressions({"}", ":", "!", "="}));
    if (at_.take("=")) {
      at_.skip_blanks();
      text_before.append(start, at_.rest.data());
    }
    // Meltano's mapper reads a conversion and ignores it.
    if (at_.take("!") && !at_.take("r") && !at_.take("s")) at_.expect("a");
    if (at_.take(":")) {
      Node spec{.form = Form::f_string};
      add_string_parts(spec, quoting, "}");
      add(node, std::move(spec));
    }
    at_.expect("}");
    return node;
  }

  Cursor at_;
  size_t depth_ = 0;
};

}  // namespace

Node parse(std::string_view source) {
  if (source.size() > max_expression_bytes)
    raise(fmt::format("the expression is longer than the limit of {} MiB", max_expression_bytes >> 20));
  return Parser(source).whole();
}

std::optional<std::string> dotted_name(const Node& node) {
  if (node.form == Form::name) return node.text;
  const std::optional<std::string> owner = node.form == Form::attribute ? dotted_name(node.children[0]) : std::nullopt;
  return owner ? std::optional(*owner + '.' + node.text) : std::nullopt;
}

}  // namespace distributary::python
