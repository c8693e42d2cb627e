#include "stages/manage_schema/widening.h"

#include "stages/manage_schema/numbers.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

}  // namespace

bool Widening::concerns(const Column& column, const Cell& cell) const {
  if (column.type.base == Base::integer && column.digits.past_double) return false;
  return outgrows(column, cell) || (column.digits | digits_to_note(column, cell)) != column.digits;
}

Digits Widening::digits_to_note(const Column& column, const Cell& cell) const {
  const Base base = column.type.base;
  if (base != Base::integer && base != Base::number && base != Base::decimal) return {};
  if (base != Base::integer && (column.digits.whole > decimal_digits || !has_bounded_decimals_)) return {};
  const std::optional<std::string_view> number = number_in(cell);
  return number ? Digits::to_note(column.type, *number) : Digits();
}

bool Widening::outgrows(const Column& column, const Cell& cell) {
  if (column.type.base == Base::date) return cell.size != std::string_view(R"("YYYY-MM-DD")").size() && !cell.escaped;
  if (column.type.base != Base::number || cell.kind == Kind::number) return false;
  const std::optional<std::string_view> number = number_in(cell);
  return number && is_spelled_as_integer(*number) && !is_exact_as_double(*number);
}

// An earlier version of the program, or another writer, may have stored values that no note tells of. The answer is
// kept, as this run's own commits change the table.
Digits Widening::stored_digits(const std::string& stream, const std::string& column) const {
  if (!settings_.is_loading() || settings_.store->mode == LoadMode::replace) return {};
  const TablePtr stored = settings_.store->find(stream);
  if (!stored || stored->find(column) == Table::absent) return {};
  const std::lock_guard lock(mutex_);
  const auto known = stored_digits_.find({stream, column});
  return known != stored_digits_.end() ? known->second
                                       : stored_digits_[{stream, column}] = settings_.store->digits_in(stream, column);
}

std::optional<Column> Widening::widen(const std::string& stream, const Table& table, uint32_t index, const Cell& cell,
                                      bool is_time) const {
  Column wider = table[index];
  const Base base = wider.type.base;
  if (base == Base::date) {
    // Rows are laid out by the timestamp column, so that stays a time.
    const bool is_text = cell.kind == Kind::string && cell.size > 2 && table.find(table.timestamp_column) != index;
    if (!is_time && !is_text) return std::nullopt;
    wider.type = settings_.storable(ColumnType::of(is_time ? Base::timestamp : Base::text));
    return wider;
  }
  const std::optional<std::string_view> number = number_in(cell);
  if (!number || (base != Base::integer && base != Base::number && base != Base::decimal)) return std::nullopt;
  const bool is_integer = is_spelled_as_integer(*number);
  if (base == Base::number && !is_integer) return std::nullopt;
  if (base == Base::integer ? !is_integer : has_bounded_decimals_)
    wider.digits = wider.digits | stored_digits(stream, wider.name);
  if (base == Base::integer && !is_integer && !wider.digits.past_double) {
    wider.type = ColumnType::of(Base::number);
    return wider;
  }
  if (!has_bounded_decimals_) {
    wider.type = {Base::decimal};
    return wider;
  }
  wider.digits = wider.digits | Digits::assumed_for(wider.type) | Digits::of(*number);
  const std::optional<ColumnType> decimal = wider.digits.bounded_decimal();
  if (!decimal) return std::nullopt;
  wider.type = *decimal;
  return wider;
}

}  // namespace distributary
