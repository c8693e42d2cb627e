#include "engine/columnar/column_view.h"

#include "engine/columnar/row_format.h"

namespace distributary {
namespace {

using Base = ColumnType::Base;

}  // namespace

std::string_view value_at(const ColumnView& view, const ColumnType& type, size_t row, int64_t& scratch) {
  if (is_text(type)) return text_at(view, row);
  const size_t width = width_of(type);
  const char* bytes = view.values + row * width;
  if (width >= sizeof scratch) return {bytes, width};
  if (type.base == Base::boolean) {
    scratch = is_set(view.values, row) ? 1 : 0;
  } else if (type.base == Base::number) {
    scratch = std::bit_cast<int64_t>(static_cast<double>(read_as<float>(bytes)));
  } else {
    std::memcpy(&scratch, bytes, width);
    const size_t spare_bits = 64 - 8 * width;
    scratch = static_cast<int64_t>(static_cast<uint64_t>(scratch) << spare_bits) >> spare_bits;
  }
  return bytes_of(scratch);
}

}  // namespace distributary
