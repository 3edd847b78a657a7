#include "tailrace/columns.h"

#include <vector>

#include "base/bytes.h"
#include "base/errors.h"
#include "tailrace/detail/codec.h"

namespace tailrace::detail {
namespace {

template <typename T>
std::span<const T> span_of(const FieldColumn::Numbers& numbers) {
  return {static_cast<const T*>(numbers.data), numbers.count};
}

/// Calls `use` with a span of all the column's values.
template <typename Use>
auto with_values(const FieldColumn& column, const Use& use) {
  const auto& values = column.values;
  if (const auto* texts = std::get_if<std::span<const std::string_view>>(&values)) {
    return use(*texts);
  }
  if (const auto* texts = std::get_if<std::span<const std::string>>(&values)) return use(*texts);
  const auto& numbers = std::get<FieldColumn::Numbers>(values);
  switch (numbers.type) {
    case ElementType::boolean: return use(span_of<bool>(numbers));
    case ElementType::uint8: return use(span_of<uint8_t>(numbers));
    case ElementType::uint16: return use(span_of<uint16_t>(numbers));
    case ElementType::uint32: return use(span_of<uint32_t>(numbers));
    case ElementType::uint64: return use(span_of<uint64_t>(numbers));
    case ElementType::int8: return use(span_of<int8_t>(numbers));
    case ElementType::int16: return use(span_of<int16_t>(numbers));
    case ElementType::int32: return use(span_of<int32_t>(numbers));
    case ElementType::int64: return use(span_of<int64_t>(numbers));
    case ElementType::float32: return use(span_of<float>(numbers));
    default: return use(span_of<double>(numbers));  // check_numbers() has refused the rest.
  }
}

/// Calls `use` with the field number and the value, or the list, of each column in `row`.
template <typename Use>
void for_each_cell(std::span<const FieldColumn> columns, size_t row, const Use& use) {
  uint32_t number = 0;
  for (const FieldColumn& column : columns) {
    ++number;
    with_values(column, [&](auto values) {
      if (const std::optional<size_t> width = column.values_per_row) {
        use(number, values.subspan(row * *width, *width));
      } else {
        use(number, values[row]);
      }
    });
  }
}

Status check_numbers(const FieldColumn::Numbers& numbers) {
  const size_t size = element_size(numbers.type);
  if (size == 0) return invalid_argument("has an unknown element type");
  if (numbers.type == ElementType::float16) {
    return invalid_argument("is float16, which protobuf lacks: convert it to float32");
  }
  if (numbers.count == 0) return {};
  if (!numbers.data) return invalid_argument("has a null pointer for its values");
  if (reinterpret_cast<uintptr_t>(numbers.data) % size != 0) {
    return invalid_argument("is not aligned to ", size, " bytes");
  }
  return {};
}

/// An error's message continues a sentence that starts with the column's name.
Status check_column(const FieldColumn& column, std::span<const FieldColumn> earlier, size_t rows) {
  if (!is_identifier(column.name)) {
    return invalid_argument("needs a name of letters, digits and underscores, not a digit first");
  }
  if (std::ranges::find(earlier, column.name, &FieldColumn::name) != earlier.end()) {
    return invalid_argument("is given twice");
  }
  if (const auto* numbers = std::get_if<FieldColumn::Numbers>(&column.values)) {
    TR_TRY(check_numbers(*numbers));
  }
  const size_t count = with_values(column, [](auto values) { return values.size(); });
  const size_t width = column.values_per_row.value_or(1);
  if (width == 0 ? count == 0 : count % width == 0 && count / width == rows) return {};
  return invalid_argument("has ", count_of(count, "value"), " for ", count_of(rows, "row"),
                          column.values_per_row ? concat(" of ", width) : "");
}

}  // namespace

Status check_columns(std::span<const FieldColumn> columns, size_t rows) {
  if (columns.empty() || columns.size() > max_field_number) {
    return invalid_argument("there must be 1 to ", max_field_number, " columns, not ",
                            columns.size());
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (const Status status = check_column(columns[i], columns.first(i), rows); !status.ok()) {
      return invalid_argument("the column \"", printable(columns[i].name), "\" ", status.message());
    }
  }
  return {};
}

Schema schema_of(std::span<const FieldColumn> columns) {
  std::vector<FieldInfo> fields;
  fields.reserve(columns.size());
  for (const FieldColumn& column : columns) {
    const ProtoType type =
        with_values(column, []<typename T>(std::span<const T>) { return Codec<T>::type; });
    fields.push_back({column.name, static_cast<uint32_t>(fields.size() + 1), type,
                      column.values_per_row ? Cardinality::repeated : Cardinality::one});
  }
  // Some readers keep one definition for each name, so different columns get different names.
  const uint32_t checksum = crc32(to_bytes(protobuf_schema({"tailrace.Columns", fields}).data));
  return protobuf_schema({concat("tailrace.Columns_", checksum), fields});
}

size_t row_size(std::span<const FieldColumn> columns, size_t row) {
  size_t size = 0;
  for_each_cell(columns, row, [&]<typename T>(uint32_t number, const T& cell) {
    size += FieldCodec<T>::size(tag_of<T>(number), cell);
  });
  return size;
}

void write_row(std::span<const FieldColumn> columns, size_t row, std::span<std::byte> out) {
  std::byte* at = out.data();
  for_each_cell(columns, row, [&]<typename T>(uint32_t number, const T& cell) {
    at = FieldCodec<T>::write(at, tag_of<T>(number), cell);
  });
}

}  // namespace tailrace::detail
