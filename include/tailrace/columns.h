#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "tailrace/element_type.h"
#include "tailrace/encoder.h"
#include "tailrace/status.h"

namespace tailrace {

namespace detail {

template <typename T>
inline constexpr bool is_number_array = false;
template <ArrayElement T, size_t Size>
inline constexpr bool is_number_array<std::array<T, Size>> = true;

}  // namespace detail

/// One field's values for a batch of rows. It copies neither its name nor its values, which must
/// stay as they are until the call that gets it returns.
///
///     {"speed", speeds}             // A vector, array or span of numbers, bools or strings.
///     {"position", coordinates, 3}  // Three values a row, which become a list.
struct FieldColumn {
  struct Numbers {
    ElementType type;
    const void* data;
    size_t count;
  };
  using Values =
      std::variant<Numbers, std::span<const std::string_view>, std::span<const std::string>>;

  /// `data` is `count` values in all, row after row, aligned for their type.
  FieldColumn(std::string_view field_name, ElementType type, const void* data, size_t count,
              std::optional<size_t> per_row = std::nullopt)
      : name(field_name), values(Numbers{type, data, count}), values_per_row(per_row) {}

  template <std::ranges::contiguous_range Range>
    requires ArrayElement<std::ranges::range_value_t<Range>>
  FieldColumn(std::string_view field_name, const Range& numbers,
              std::optional<size_t> per_row = std::nullopt)
      : FieldColumn(field_name, element_type_of<std::ranges::range_value_t<Range>>(),
                    std::ranges::data(numbers), std::ranges::size(numbers), per_row) {}

  /// From rows that are each a std::array.
  template <std::ranges::contiguous_range Range, typename Row = std::ranges::range_value_t<Range>>
    requires detail::is_number_array<Row>
  FieldColumn(std::string_view field_name, const Range& rows)
      : FieldColumn(field_name, element_type_of<typename Row::value_type>(),
                    std::ranges::data(rows), std::ranges::size(rows) * std::tuple_size_v<Row>,
                    std::tuple_size_v<Row>) {}

  FieldColumn(std::string_view field_name, std::span<const std::string_view> texts,
              std::optional<size_t> per_row = std::nullopt)
      : name(field_name), values(texts), values_per_row(per_row) {}

  FieldColumn(std::string_view field_name, std::span<const std::string> texts,
              std::optional<size_t> per_row = std::nullopt)
      : name(field_name), values(texts), values_per_row(per_row) {}

  std::string_view name;
  Values values;
  std::optional<size_t> values_per_row;  ///< If set, the field is a list, even of one value.
};

namespace detail {

/// Whether each column has `rows` rows, and a name of its own that protobuf accepts. The functions
/// below take only columns that have passed.
Status check_columns(std::span<const FieldColumn> columns, size_t rows);

/// A protobuf message with a field for each column. Equal names and types give an equal schema.
Schema schema_of(std::span<const FieldColumn> columns);

size_t row_size(std::span<const FieldColumn> columns, size_t row);

/// Fills `out`, which has row_size() bytes.
void write_row(std::span<const FieldColumn> columns, size_t row, std::span<std::byte> out);

}  // namespace detail

}  // namespace tailrace
