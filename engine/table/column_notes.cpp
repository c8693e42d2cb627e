#include "engine/table/column_notes.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/json/strings.h"
#include "engine/table/member_path.h"

namespace distributary {
namespace {

constexpr const char* path_note = "distributary.path";
constexpr const char* widens_note = "distributary.widens";
constexpr const char* whole_note = "distributary.wholeDigits";
constexpr const char* fraction_note = "distributary.fractionDigits";
constexpr const char* past_double_note = "distributary.pastDouble";
constexpr const char* epochs_note = "distributary.epochs";
constexpr const char* run_again = "run again: the load goes on from its last commit";

bool widens_to(const Column& stored, const Column& wanted) {
  using Base = ColumnType::Base;
  if (!stored.may_widen || !wanted.may_widen) return false;
  const Base to = wanted.type.base;
  switch (stored.type.base) {
    case Base::integer:
      return to == Base::number || to == Base::decimal;
    case Base::number:
      return to == Base::decimal;
    case Base::decimal:
      return to == Base::decimal && !wanted.digits.fit(stored.type);
    case Base::date:
      return to == Base::timestamp || to == Base::text;
    default:
      return false;
  }
}

}  // namespace

void write_notes(const Column& column, Json& object) {
  if (!column.owner.empty()) object.set(path_note, column.owner);
  // The type is noted, as one that somebody has altered by hand must stay.
  if (column.may_widen) object.set(widens_note, column.type.name());
  if (column.digits.whole != 0) object.set(whole_note, int{column.digits.whole});
  if (column.digits.fraction != 0) object.set(fraction_note, int{column.digits.fraction});
  if (column.digits.past_double) object.set(past_double_note, true);
  if (column.takes_epochs) object.set(epochs_note, true);
}

void read_notes(const Json& object, Column& column) {
  const auto count = [&](const char* note) {
    return static_cast<uint8_t>(std::clamp<int64_t>(object[note].to_integer().value_or(0), 0, UINT8_MAX));
  };
  if (object[path_note].is(Kind::string)) column.owner = object[path_note].text();
  if (const Json* type = object.find(widens_note)) column.may_widen = type->text() == column.type.name();
  column.digits = {count(whole_note), count(fraction_note), object.find(past_double_note) != nullptr};
  column.takes_epochs = object.find(epochs_note) != nullptr;
}

Column brought_up_to_date(Column stored, const Column& wanted, bool is_key, const std::string& table) {
  if (!wanted.owner.empty()) {
    if (!stored.owner.empty() && !are_twins(stored.owner, wanted.owner)) {
      throw Error::data(
          {fmt::format("the column {} of table {} was given to the member {} while this load chose it for {}",
                       quote(stored.name), table, stored.owner, wanted.owner),
           run_again});
    }
    if (stored.owner.empty() || is_key) stored.owner = wanted.owner;
  }
  if (widens_to(stored, wanted)) stored.type = wanted.type;
  stored.digits = stored.digits | wanted.digits;
  stored.takes_epochs = stored.takes_epochs || wanted.takes_epochs;
  return stored;
}

Error cannot_widen(const Column& wider, const std::string& table) {
  return Error::data(
      {fmt::format("the column {} of table {} was to widen to {}, but another writer has meanwhile stored "
                   "values that this would change",
                   quote(wider.name), table, wider.type.name()),
       run_again});
}

}  // namespace distributary
