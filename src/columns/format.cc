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
class Slot {
 public:
  Slot(const arrow::ArrayData& column, int64_t row)
      : column_(&column), type_(column.type.get()), index_(column.offset + row) {
    if (id() == Id::EXTENSION) type_ = type<arrow::ExtensionType>().storage_type().get();
    if (id() == Id::SPARSE_UNION) {
      *this = member(type<arrow::UnionType>().child_ids()[value<uint8_t>()]);
    } else if (id() == Id::DICTIONARY && !is_null()) {
      visit_number_type(type<arrow::DictionaryType>().index_type()->id(), [&]<typename T>(T) {
        *this = Slot(*column.dictionary, static_cast<int64_t>(value<T>()));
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
  /// The value of a fixed-width type, or an offset: this slot's or a later one's.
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

  Slot member(int field) const { return {*column_->child_data[field], index_}; }
  void for_each_item(const auto& visit) const {
    const auto [begin, end] = extent();
    for (int64_t item = begin; item < end; ++item) visit(Slot(*column_->child_data[0], item));
  }

 private:
  const std::byte* buffer(int number) const { return column_->GetValues<std::byte>(number, 0); }
  bool bit(int number) const {
    return arrow::bit_util::GetBit(column_->GetValues<uint8_t>(number, 0), index_);
  }

  /// Where this slot's bytes or items begin and end.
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

/// The ticks in a second of a slot of the Arrow type `T`.
template <typename T>
int64_t per_second(const Slot& slot) {
  constexpr std::array<int64_t, 4> by_unit = {1, 1'000, 1'000'000, 1'000'000'000};
  return by_unit[slot.type<T>().unit()];
}

/// Arrow's own spelling switches to an exponent for small values.
void append_decimal(std::string& out, const Slot& slot) {
  const arrow::Decimal128 unscaled(slot.value<std::array<uint64_t, 2>>());
  const int scale = slot.type<arrow::DecimalType>().scale();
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

void write_slot(JsonWriter& json, const Slot& slot);

void append_slot(std::string& out, const Slot& slot) {
  if (slot.is_null()) return;
  if (visit_number_type(slot.id(), [&]<typename T>(T) { append_number(out, slot.value<T>()); })) {
    return;
  }
  switch (slot.id()) {
    case Id::BOOL: out += slot.flag() ? "true" : "false"; break;
    case Id::STRING:
    case Id::LARGE_STRING: out += to_text(slot.bytes()); break;
    case Id::BINARY:
    case Id::LARGE_BINARY:
    case Id::FIXED_SIZE_BINARY: append_base64(out, slot.bytes()); break;
    case Id::DECIMAL128: append_decimal(out, slot); break;
    case Id::DATE32: append_date(out, slot.value<int32_t>()); break;
    case Id::TIME64:
      append_time_of_day(out, slot.value<int64_t>(), per_second<arrow::TimeType>(slot));
      break;
    case Id::TIMESTAMP:
      append_timestamp(out, slot.value<int64_t>(), per_second<arrow::TimestampType>(slot));
      break;
    case Id::DURATION:
      append_interval(out, 0, 0, slot.value<int64_t>(), per_second<arrow::DurationType>(slot));
      break;
    case Id::INTERVAL_MONTH_DAY_NANO: {
      const auto span = slot.value<arrow::MonthDayNanoIntervalType::MonthDayNanos>();
      append_interval(out, span.months, span.days, span.nanoseconds, 1'000'000'000);
      break;
    }
    case Id::LIST:
    case Id::LARGE_LIST:
    case Id::FIXED_SIZE_LIST:
    case Id::MAP:
    case Id::STRUCT: {
      JsonWriter json(out);
      write_slot(json, slot);
      break;
    }
    default: append(out, '<', slot.type().name(), '>');
  }
}

std::string text_of(const Slot& slot) {
  std::string text;
  append_slot(text, slot);
  return text;
}

void write_slot(JsonWriter& json, const Slot& slot) {
  if (slot.is_null()) {
    json.null();
    return;
  }
  if (visit_number_type(slot.id(), [&]<typename T>(T) { json.value(slot.value<T>()); })) return;
  switch (slot.id()) {
    case Id::BOOL: json.value(slot.flag()); break;
    case Id::STRING:
    case Id::LARGE_STRING: json.value(to_text(slot.bytes())); break;
    case Id::BINARY:
    case Id::LARGE_BINARY:
    case Id::FIXED_SIZE_BINARY: json.value(slot.bytes()); break;
    case Id::DECIMAL128: json.raw(text_of(slot)); break;
    case Id::LIST:
    case Id::LARGE_LIST:
    case Id::FIXED_SIZE_LIST:
      json.begin_array();
      slot.for_each_item([&](const Slot& item) { write_slot(json, item); });
      json.end_array();
      break;
    case Id::MAP:
      json.begin_object();
      slot.for_each_item([&](const Slot& entry) {
        write_slot(json.key(text_of(entry.member(0))), entry.member(1));
      });
      json.end_object();
      break;
    case Id::STRUCT:
      json.begin_object();
      for (int i = 0; i < slot.type().num_fields(); ++i) {
        write_slot(json.key(slot.type().field(i)->name()), slot.member(i));
      }
      json.end_object();
      break;
    default: json.value(text_of(slot));
  }
}

}  // namespace

void write_json(JsonWriter& json, const arrow::ArrayData& column, int64_t row) {
  write_slot(json, Slot(column, row));
}

void append_text(std::string& out, const arrow::ArrayData& column, int64_t row) {
  append_slot(out, Slot(column, row));
}

}  // namespace tailrace::columns
