// The input is a template on its first line, and then a value for each of its fields, as the inside of a JSON string.
#include <algorithm>

#include "distributary/error.h"
#include "distributary/json.h"
#include "engine/base/unicode.h"
#include "stages/split/name_template.h"
#include "tests/fuzz/targets.h"

namespace distributary::fuzz {
namespace {

void check_names(const NameTemplate& names, std::string_view values) {
  SplitKey key(names.fields().size());
  const std::string bare = names.name("s", key);
  for (std::optional<std::string>& value : key) {
    const std::optional<Json> text = Json::parse('"' + std::string(take_part(values)) + '"');
    if (text && !text->text().empty()) value = text->text();
  }
  const std::string name = names.name("s", names.normalise(key));
  require(is_utf8(name), "a name is UTF-8, whatever surrogates the values hold");
  for (const char byte : std::string_view("-/.\\\"'\n\0", 8)) {
    require(std::ranges::count(name, byte) == std::ranges::count(bare, byte), "only the template supplies punctuation");
  }
}

}  // namespace

void templates(std::string_view bytes) {
  const std::string text(take_part(bytes));
  if (!is_utf8(text)) return;
  try {
    for (const NameCase name_case : {NameCase::preserve, NameCase::lower, NameCase::hash})
      check_names(NameTemplate(text, name_case), bytes);
  } catch (const Error& error) {
    require(error.blame() == Error::Blame::configuration, "a bad template is a mistake in the settings");
  }
}

}  // namespace distributary::fuzz
