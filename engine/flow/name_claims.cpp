#include "engine/flow/name_claims.h"

#include <fmt/core.h>

#include "distributary/error.h"
#include "engine/base/unicode.h"
#include "engine/json/strings.h"

namespace distributary {
namespace {

template <class Named>
std::string provenance(const Named& stream) {
  std::string text;
  for (const Origin* origin = stream.origin.get(); origin != nullptr; origin = origin->previous.get()) {
    text += origin->deriver->describe(*origin) + " in ";
  }
  return text + "the input's stream " + quote(stream.source);
}

}  // namespace

void NameClaims::claim(const Stream& stream) {
  const Claim claim{text_.copy(stream.name), text_.copy(stream.source), stream.origin};
  const auto [first, is_new] = by_lower_name_.try_emplace(to_lower(stream.name), claim);
  if (!first.origin && !stream.origin) {
    // Names that the input or the user chose may differ in case alone.
    const auto [same, is_free] = underived_.try_emplace(stream.name, claim.source);
    if (is_free) return;
    throw Error::configuration({fmt::format("the streams {} and {} would both be named {}", quote(same),
                                            quote(stream.source), quote(stream.name)),
                                "give each its own name"});
  }
  if (is_new) return;
  if (first.name != stream.name) {
    throw Error::data(
        {fmt::format(
             "the streams {} and {} differ only in case, so targets would merge them; they come from {} and from {}",
             quote(first.name), quote(stream.name), provenance(first), provenance(stream)),
         "set the split's case to lower to merge them, or to hash to keep them apart; an earlier run's stream comes "
         "from the split's registry"});
  }
  throw Error::data({fmt::format("two keys give the stream name {}: {}, and {}", quote(stream.name), provenance(first),
                                 provenance(stream)),
                     first.source == stream.source
                         ? "put - between the template's fields; or, if one value is null, set the split's on_missing"
                         : "add {@stream} to the template, or limit the split with streams: [NAME]"});
}

}  // namespace distributary
