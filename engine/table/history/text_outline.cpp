#include "engine/table/history/text_outline.h"

#include <algorithm>
#include <cstring>

#include "engine/base/hash.h"
#include "engine/base/time_text.h"

namespace distributary {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view joint = "}{";  // Of two messages on one line.

std::string_view without_first_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

bool looks_like_record(std::string_view message, InputFormat format) {
  if (format != InputFormat::singer) return message.find('{') != std::string_view::npos;
  constexpr std::string_view type = R"("type")";
  for (size_t at = message.find(type); at != std::string_view::npos; at = message.find(type, at + 1)) {
    std::string_view rest = without_first_blanks(message.substr(at + type.size()));
    if (!take(rest, ':')) continue;
    rest = without_first_blanks(rest);
    if (take_in_any_case(rest, R"("record")") || take_in_any_case(rest, R"("batch")")) return true;
  }
  return false;
}

std::optional<std::string_view> last_record_in(std::string_view text, InputFormat format) {
  while (!(text = without_final_blanks(text)).empty()) {
    size_t start = text.size() - 1;
    while (start > 0 && text[start - 1] != '\n' && (text[start - 1] != joint[0] || text[start] != joint[1])) --start;
    if (looks_like_record(text.substr(start), format)) return without_first_blanks(text.substr(start));
    text = text.substr(0, start);
  }
  return std::nullopt;
}

}  // namespace

std::string_view without_final_blanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::optional<std::string_view> take_record(std::string_view& text, InputFormat format) {
  while (!(text = without_first_blanks(text)).empty()) {
    std::string_view message = text.substr(0, text.find('\n'));
    if (const size_t at = message.find(joint); at != std::string_view::npos) message = message.substr(0, at + 1);
    message = without_final_blanks(message);
    text.remove_prefix(message.size());
    if (looks_like_record(message, format)) return message;
  }
  return std::nullopt;
}

void TextOutline::extend(const TextPoint& before, std::string_view text, InputFormat format) {
  TextPoint point = before;
  const auto hash_up_to = [&](size_t end) {
    const size_t start = point.bytes - before.bytes;
    point = point.after(text.substr(start, end - start));
    return short_hash(point);
  };
  for (std::string_view rest = text; record_prefixes.size() < few_records;) {
    const std::optional<std::string_view> record = take_record(rest, format);
    if (!record) break;
    if (!has_record()) first_record = hash_of(*record);
    record_prefixes.push_back(hash_up_to(text.size() - rest.size()));
  }
  point = before;
  for (uint64_t end = first_doubling << doubling_prefixes.size(); end <= before.bytes + text.size(); end *= 2)
    doubling_prefixes.push_back(hash_up_to(end - before.bytes));
  if (const std::optional<std::string_view> record = last_record_in(text, format)) last_record = hash_of(*record);
}

bool TextOutline::may_start(const TextOutline& longer) const {
  const auto starts = [](const std::vector<uint32_t>& own, const std::vector<uint32_t>& other) {
    return std::ranges::mismatch(own, other).in1 == own.end();
  };
  return starts(record_prefixes, longer.record_prefixes) && starts(doubling_prefixes, longer.doubling_prefixes);
}

}  // namespace distributary
