#include "columns/cell.h"

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "base/utf8.h"
#include "columns/buffer.h"
#include "columns/format.h"
#include "columns/numbers.h"

namespace tailrace::columns {
namespace {

bool is(const arrow::ArrayData* column, arrow::Type::type type) {
  return column != nullptr && column->type->id() == type;
}

std::optional<int64_t> to_nanos(int64_t count, arrow::TimeUnit::type unit) {
  constexpr std::array<int64_t, 4> nanos_in = {1'000'000'000, 1'000'000, 1'000, 1};
  int64_t nanos = 0;
  if (__builtin_mul_overflow(count, nanos_in.at(unit), &nanos)) return std::nullopt;
  return nanos;
}

Column make_one(ColumnType type, Bytes bytes) {
  Buffer offsets;
  offsets.put(int32_t{0});
  offsets.put(static_cast<int32_t>(bytes.size()));
  Buffer data;
  data.append(bytes);
  return arrow::ArrayData::Make(std::move(type), 1,
                                {nullptr, to_arrow(std::move(offsets)), to_arrow(std::move(data))},
                                /*null_count=*/0);
}

}  // namespace

Cell::Cell(const arrow::ArrayData& column, int64_t row)
    : column_(column.IsNull(row) ? nullptr : &column), row_(row) {}

Cell Cell::operator[](std::string_view member) const {
  if (!is(column_, arrow::Type::STRUCT)) return {};
  const std::optional<int> index = find_field(column_->type->fields(), member);
  return index ? Cell(*column_->child_data[*index], column_->offset + row_) : Cell();
}

Cell::Elements Cell::elements() const {
  if (!is(column_, arrow::Type::LIST)) return {};
  const auto* offsets = column_->GetValues<int32_t>(1);
  return {column_->child_data[0].get(), offsets[row_], offsets[row_ + 1] - offsets[row_]};
}

std::vector<Cell> Cell::items() const {
  const auto [values, first, count] = elements();
  std::vector<Cell> all;
  all.reserve(count);
  for (int64_t item = 0; item < count; ++item) all.emplace_back(*values, first + item);
  return all;
}

Cell Cell::element(int64_t index) const {
  const auto [values, first, count] = elements();
  return index >= 0 && index < count ? Cell(*values, first + index) : Cell();
}

std::optional<double> Cell::number() const {
  if (is_null()) return std::nullopt;
  if (is(column_, arrow::Type::BOOL)) {
    return arrow::bit_util::GetBit(column_->buffers[1]->data(), column_->offset + row_) ? 1 : 0;
  }
  // What DuckDB gives for a sum of integers.
  if (arrow::is_decimal(column_->type->id())) {
    const std::string digits = text();
    double real = 0;
    // Not std::stod, which follows the host program's locale.
    std::from_chars(digits.data(), digits.data() + digits.size(), real);
    return real;
  }
  std::optional<double> value;
  visit_number_type(column_->type->id(), [&]<typename T>(T) {
    value = static_cast<double>(column_->GetValues<T>(1)[row_]);
  });
  return value;
}

std::optional<int64_t> Cell::integer() const {
  if (is_null()) return std::nullopt;
  if (is(column_, arrow::Type::TIMESTAMP)) {
    return to_nanos(column_->GetValues<int64_t>(1)[row_],
                    static_cast<const arrow::TimestampType&>(*column_->type).unit());
  }
  if (arrow::is_decimal(column_->type->id())) return parse_integer<int64_t>(text());
  std::optional<int64_t> value;
  visit_number_type(column_->type->id(), [&]<typename T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const T stored = column_->GetValues<T>(1)[row_];
      if (std::in_range<int64_t>(stored)) value = stored;
    }
  });
  return value;
}

Bytes Cell::bytes() const {
  const bool has_bytes = is(column_, arrow::Type::BINARY) || is(column_, arrow::Type::STRING);
  if (!has_bytes || !column_->buffers[2]) return {};
  const auto* offsets = column_->GetValues<int32_t>(1);
  const uint8_t* data = column_->buffers[2]->data();
  return std::as_bytes(std::span(data + offsets[row_], data + offsets[row_ + 1]));
}

std::string Cell::text() const {
  std::string out;
  if (column_) append_text(out, *column_, row_);
  return out;
}

std::optional<int> find_field(const Fields& fields, std::string_view name) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i]->name() == name) return static_cast<int>(i);
  }
  return std::nullopt;
}

Column make_struct(const Fields& fields, std::vector<Column> columns, int64_t length) {
  return arrow::ArrayData::Make(arrow::struct_(fields), length, {nullptr}, std::move(columns),
                                /*null_count=*/0);
}

Column make_integers(ColumnType type, std::span<const std::optional<int64_t>> values) {
  Buffer validity;
  Buffer data;
  const std::span<std::byte> bits = validity.extend((values.size() + 7) / 8);
  std::ranges::fill(bits, std::byte{0});
  for (size_t row = 0; row < values.size(); ++row) {
    data.put(values[row].value_or(0));
    if (values[row]) bits[row / 8] |= std::byte{1} << (row % 8);
  }
  return arrow::ArrayData::Make(std::move(type), std::ssize(values),
                                {to_arrow(std::move(validity)), to_arrow(std::move(data))});
}

Column make_text(std::string_view text) {
  return make_one(arrow::utf8(), to_bytes(valid_utf8(text)));
}
Column make_blob(Bytes bytes) { return make_one(arrow::binary(), bytes); }

}  // namespace tailrace::columns
