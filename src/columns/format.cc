#include "columns/format.h"

#include <arrow/array/data.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/decimal.h>

#include <cmath>

#include "base/base64.h"
#include "columns/numbers.h"
#include "columns/temporal.h"

namespace tailrace::columns {
namespace {

using Id = arrow::Type;

/// One value, found behind any dictionary, union or extension type.
class Cell {
 public:
  Cell(const arrow::ArrayData& column, int64_t row)
      : column_(&column), type_(column.type.get()), index_(column.offset + row) {
    if (id() == Id::EXTENSION) type_ = type<arrow::ExtensionType>().storage_type().get();
    if (id() == Id::SPARSE_UNION) {
      *this = member(type<arrow::UnionType>().child_ids()[value<uint8_t>()]);
    } else if (id() == Id::DICTIONARY && !is_null()) {
      visit_number_type(type<arrow::DictionaryType>().index_type()->id(), [&]<typename T>(T) {
        *this = Cell(*column.dictionary, static_cast<int64_t>(value<T>()));
      });
    }
  }

  Id::type id() const { return type_->id(); }
  template <typename T = arrow::DataType>
  const T& type() const {
    return static_cast<const T&>(*type_);
  }

  bool is_null() const { return id() == Id::NA || (column_->buffers[0] && !bit(0)); }
  bool flag() const { return bit(1); }
  /// The value of a fixed-width type, or an offset: this cell's or a later one's.
  template <typename T>
  T value(int64_t ahead = 0) const {
    return load<T>(buffer(1) + (index_ + ahead) * sizeof(T));
  }
  Bytes bytes() const {
    const auto [begin, end] = extent();
    if (begin == end) return {};
    return {buffer(id() == Id::FIXED_SIZE_BINARY ? 1 : 2) + begin,
            static_cast<size_t>(end - begin)};
  }

  Cell member(int field) const { return {*column_->child_data[field], index_}; }
  void for_each_item(const auto& visit) const {
    const auto [begin, end] = extent();
    for (int64_t item = begin; item < end; ++item) visit(Cell(*column_->child_data[0], item));
  }

 private:
  const std::byte* buffer(int number) const { return column_->GetValues<std::byte>(number, 0); }
  bool bit(int number) const {
    return arrow::bit_util::GetBit(column_->GetValues<uint8_t>(number, 0), index_);
  }

  /// Where this cell's bytes or items begin and end.
  std::pair<int64_t, int64_t> extent() const {
    const auto of_size = [&](int64_t size) {
      return std::pair(index_ * size, (index_ + 1) * size);
    };
    switch (id()) {
      case Id::FIXED_SIZE_BINARY: return of_size(type_->byte_width());
      case Id::FIXED_SIZE_LIST: return of_size(type<arrow::FixedSizeListType>().list_size());
      case Id::LARGE_STRING:
      case Id::LARGE_BINARY:
      case Id::LARGE_LIST: return {value<int64_t>(), value<int64_t>(1)};
      default: return {value<int32_t>(), value<int32_t>(1)};
    }
  }

  const arrow::ArrayData* column_;
  const arrow::DataType* type_;
  int64_t index_;  ///< Into the buffers, so with the column's offset.
};

/// The ticks in a second of a cell of the Arrow type `T`.
template <typename T>
int64_t per_second(const Cell& cell) {
  constexpr std::array<int64_t, 4> by_unit = {1, 1'000, 1'000'000, 1'000'000'000};
  return by_unit[cell.type<T>().unit()];
}

/// Arrow's own spelling switches to an exponent for small values.
void append_decimal(std::string& out, const Cell& cell) {
  const arrow::Decimal128 unscaled(cell.value<std::array<uint64_t, 2>>());
  const int scale = cell.type<arrow::DecimalType>().scale();
  std::string digits = unscaled.ToIntegerString();
  if (scale > 0) {
    const int sign = unscaled.IsNegative() ? 1 : 0;
    digits.insert(sign, std::max(scale + 1 + sign - static_cast<int>(digits.size()), 0), '0');
    digits.insert(digits.size() - scale, 1, '.');
  } else if (unscaled != 0) {
    digits.append(-scale, '0');
  }
  out += digits;
}

void append_number(std::string& out, Number auto number) {
  if (std::isfinite(number)) {
    append(out, number);
  } else if (std::isnan(number)) {
    out += "NaN";
  } else {
    out += number > 0 ? "Infinity" : "-Infinity";
  }
}

void write_cell(JsonWriter& json, const Cell& cell);

void append_cell(std::string& out, const Cell& cell) {
  if (cell.is_null()) return;
  if (visit_number_type(cell.id(), [&]<typename T>(T) { append_number(out, cell.value<T>()); })) {
    return;
  }
  switch (cell.id()) {
    case Id::BOOL: out += cell.flag() ? "true" : "false"; break;
    case Id::STRING:
    case Id::LARGE_STRING: out += to_text(cell.bytes()); break;
    case Id::BINARY:
    case Id::LARGE_BINARY:
    case Id::FIXED_SIZE_BINARY: append_base64(out, cell.bytes()); break;
    case Id::DECIMAL128: append_decimal(out, cell); break;
    case Id::DATE32: append_date(out, cell.value<int32_t>()); break;
    case Id::TIME64:
      append_time_of_day(out, cell.value<int64_t>(), per_second<arrow::TimeType>(cell));
      break;
    case Id::TIMESTAMP:
      append_timestamp(out, cell.value<int64_t>(), per_second<arrow::TimestampType>(cell));
      break;
    case Id::DURATION:
      append_interval(out, 0, 0, cell.value<int64_t>(), per_second<arrow::DurationType>(cell));
      break;
    case Id::INTERVAL_MONTH_DAY_NANO: {
      const auto span = cell.value<arrow::MonthDayNanoIntervalType::MonthDayNanos>();
      append_interval(out, span.months, span.days, span.nanoseconds, 1'000'000'000);
      break;
    }
    case Id::LIST:
    case Id::LARGE_LIST:
    case Id::FIXED_SIZE_LIST:
    case Id::MAP:
    case Id::STRUCT: {
      JsonWriter json(out);
      write_cell(json, cell);
      break;
    }
    default: append(out, '<', cell.type().name(), '>');
  }
}

std::string text_of(const Cell& cell) {
  std::string text;
  append_cell(text, cell);
  return text;
}

void write_cell(JsonWriter& json, const Cell& cell) {
  if (cell.is_null()) {
    json.null();
    return;
  }
  if (visit_number_type(cell.id(), [&]<typename T>(T) { json.value(cell.value<T>()); })) return;
  switch (cell.id()) {
    case Id::BOOL: json.value(cell.flag()); break;
    case Id::STRING:
    case Id::LARGE_STRING: json.value(to_text(cell.bytes())); break;
    case Id::BINARY:
    case Id::LARGE_BINARY:
    case Id::FIXED_SIZE_BINARY: json.value(cell.bytes()); break;
    case Id::DECIMAL128: json.raw(text_of(cell)); break;
    case Id::LIST:
    case Id::LARGE_LIST:
    case Id::FIXED_SIZE_LIST:
      json.begin_array();
      cell.for_each_item([&](const Cell& item) { write_cell(json, item); });
      json.end_array();
      break;
    case Id::MAP:
      json.begin_object();
      cell.for_each_item([&](const Cell& entry) {
        write_cell(json.key(text_of(entry.member(0))), entry.member(1));
      });
      json.end_object();
      break;
    case Id::STRUCT:
      json.begin_object();
      for (int i = 0; i < cell.type().num_fields(); ++i) {
        write_cell(json.key(cell.type().field(i)->name()), cell.member(i));
      }
      json.end_object();
      break;
    default: json.value(text_of(cell));
  }
}

}  // namespace

void write_json(JsonWriter& json, const arrow::ArrayData& column, int64_t row) {
  write_cell(json, Cell(column, row));
}

void append_text(std::string& out, const arrow::ArrayData& column, int64_t row) {
  append_cell(out, Cell(column, row));
}

}  // namespace tailrace::columns
