#include "source/rrd/plain_columns.h"

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/compute/exec.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>

#include <algorithm>
#include <optional>

#include "base/errors.h"
#include "base/utf8.h"
#include "columns/buffer.h"
#include "columns/cell.h"
#include "columns/numbers.h"
#include "columns/unify.h"

namespace tailrace::source::rrd {
namespace {

using arrow::Type;
using columns::Piece;
using columns::to_arrow;

/// Whether a list of uint8 is a blob. A batch of them is not.
enum class AsBlob : bool { no, yes };

Result<Column> to_plain(const arrow::Array& array, Budget& budget);

Status too_long() { return unsupported("a column holds more than 2^31 values"); }

/// With no offset.
std::shared_ptr<arrow::Buffer> validity_of(const arrow::Array& array) {
  if (array.null_count() == 0) return nullptr;
  Buffer validity;
  const std::span<std::byte> bits = validity.extend((array.length() + 7) / 8);
  std::ranges::fill(bits, std::byte{0});
  for (int64_t row = 0; row < array.length(); ++row) {
    if (array.IsValid(row)) bits[row / 8] |= std::byte{1} << (row % 8);
  }
  return to_arrow(std::move(validity));
}

/// The bytes that each row of a plain type takes, null or not. One that takes none counts as one,
/// since whoever prints it needs more.
uint64_t row_bytes(const arrow::DataType& type) {
  if (type.id() != Type::STRUCT) {
    return type.id() == Type::LIST || arrow::is_binary_like(type.id())
               ? sizeof(int32_t)
               : std::max(type.byte_width(), 1);
  }
  uint64_t total = 1;
  for (const auto& field : type.fields()) total += row_bytes(*field->type());
  return total;
}

/// The bytes that a copy of these rows of a plain column takes.
uint64_t bytes_of(const arrow::ArrayData& column, int64_t first, int64_t count) {
  const Type::type id = column.type->id();
  if (count == 0) return 0;
  if (id == Type::STRUCT) {
    uint64_t total = count;
    for (const Column& member : column.child_data)
      total += bytes_of(*member, column.offset + first, count);
    return total;
  }
  const uint64_t own = count * row_bytes(*column.type);
  if (id != Type::LIST && !arrow::is_binary_like(id)) return own;
  const int32_t* offsets = column.GetValues<int32_t>(1) + first;
  const int64_t items = offsets[count] - offsets[0];
  return own + (id == Type::LIST ? bytes_of(*column.child_data[0], offsets[0], items) : items);
}

/// Shared memory counts too: many columns may lie in the same bytes, and sorting copies each.
Result<Column> share(const Column& column, Budget& budget) {
  // Bits, which would be 8 times their size before they had grown at all.
  const bool is_bool = column->type->id() == Type::BOOL;
  TR_TRY(budget.charge(is_bool ? column->length / 8 : bytes_of(*column, 0, column->length)));
  return column;
}

/// A column of `count` rows. `place_of` gives each one's row in `source`, or nothing for a null.
Result<Column> pick(const Column& source, int64_t count, const auto& place_of, Budget& budget) {
  // While it is gathered, a piece takes far more memory than its values.
  constexpr size_t most_pieces = 4096;
  const uint64_t null_bytes = row_bytes(*source->type);
  std::vector<Piece> pieces;
  std::vector<Column> parts;
  std::vector<Piece> whole_parts;
  for (int64_t row = 0; row < count; ++row) {
    const std::optional<int64_t> place = place_of(row);
    columns::append_row(pieces, place ? 0 : Piece::null_source, place.value_or(row));
    if (pieces.size() < most_pieces && row + 1 < count) continue;
    for (const auto& [from, first, length] : pieces) {
      TR_TRY(from == Piece::null_source ? budget.charge(length, null_bytes)
                                        : budget.charge(bytes_of(*source, first, length)));
    }
    TR_ASSIGN(Column part, columns::gather(source->type, {&source, 1}, pieces));
    whole_parts.push_back({static_cast<int32_t>(parts.size()), 0, part->length});
    parts.push_back(std::move(part));
    pieces.clear();
  }
  return columns::gather(source->type, parts, whole_parts);
}

Result<Column> cast(const arrow::Array& array, const ColumnType& type, Budget& budget) {
  arrow::compute::ExecContext context(Budget::pool());
  context.set_use_threads(false);
  const auto cast =
      arrow::compute::Cast(array, type, arrow::compute::CastOptions::Unsafe(), &context);
  TR_TRY(budget.status());
  if (!cast.ok()) return unsupported("its type is ", array.type()->ToString());
  return share((*cast)->data(), budget);
}

template <typename List>
Result<Column> from_list(const arrow::Array& array, AsBlob as_blob, Budget& budget) {
  const auto& list = static_cast<const List&>(array);
  const int64_t rows = list.length();
  const int64_t first = rows == 0 ? 0 : list.value_offset(0);
  const int64_t count = rows == 0 ? 0 : list.value_offset(rows) - first;
  if (count > INT32_MAX) return too_long();
  TR_TRY(budget.charge(rows, sizeof(int32_t)));
  Buffer offsets;
  offsets.put(int32_t{0});
  for (int64_t row = 1; row <= rows; ++row)
    offsets.put(static_cast<int32_t>(list.value_offset(row) - first));
  arrow::BufferVector buffers = {validity_of(list), to_arrow(std::move(offsets))};

  TR_ASSIGN(Column items, to_plain(*list.values()->Slice(first, count), budget));
  if (as_blob == AsBlob::yes && items->type->id() == Type::UINT8) {
    buffers.push_back(count == 0 ? to_arrow({})
                                 : arrow::SliceBuffer(items->buffers[1], items->offset, count));
    return arrow::ArrayData::Make(arrow::binary(), rows, std::move(buffers), list.null_count());
  }
  const ColumnType type = arrow::list(items->type);
  return arrow::ArrayData::Make(type, rows, std::move(buffers), {std::move(items)},
                                list.null_count());
}

/// Collects the members of a struct, under names that SQL can tell apart.
class Members {
 public:
  void add(const std::string& name, Column column) {
    fields_.push_back(arrow::field(names_.take(valid_utf8(name)), column->type));
    columns_.push_back(std::move(column));
  }

  /// `whole` says which rows are null. SQL has no empty struct.
  Result<Column> finish(const arrow::Array& whole) && {
    if (fields_.empty()) return columns::nulls(arrow::null(), whole.length());
    return arrow::ArrayData::Make(arrow::struct_(fields_), whole.length(), {validity_of(whole)},
                                  std::move(columns_), whole.null_count());
  }

 private:
  UniqueNames names_;
  Fields fields_;
  std::vector<Column> columns_;
};

Result<Column> from_struct(const arrow::StructArray& array, Budget& budget) {
  TR_TRY(budget.charge(array.length()));
  Members members;
  for (int i = 0; i < array.num_fields(); ++i) {
    TR_ASSIGN(Column member, to_plain(*array.field(i), budget));
    members.add(array.type()->field(i)->name(), std::move(member));
  }
  return std::move(members).finish(array);
}

/// A struct with a member for each variant, of which all but one are null.
Result<Column> from_union(const arrow::UnionArray& array, Budget& budget) {
  TR_TRY(budget.charge(array.length()));
  const bool is_dense = array.mode() == arrow::UnionMode::DENSE;
  Members members;
  for (int i = 0; i < array.num_fields(); ++i) {
    if (array.field(i)->type_id() == Type::NA) continue;
    TR_ASSIGN(const Column variant, to_plain(*array.field(i), budget));
    const auto place_of = [&](int64_t row) -> std::optional<int64_t> {
      if (array.child_id(row) != i) return std::nullopt;
      return is_dense ? static_cast<const arrow::DenseUnionArray&>(array).value_offset(row) : row;
    };
    TR_ASSIGN(Column member, pick(variant, array.length(), place_of, budget));
    members.add(array.type()->field(i)->name(), std::move(member));
  }
  return std::move(members).finish(array);
}

Result<Column> from_dictionary(const arrow::DictionaryArray& array, Budget& budget) {
  TR_ASSIGN(const Column values, to_plain(*array.dictionary(), budget));
  const auto place_of = [&](int64_t row) {
    return array.indices()->IsNull(row) ? std::nullopt : std::optional(array.GetValueIndex(row));
  };
  return pick(values, array.length(), place_of, budget);
}

Result<Column> to_plain(const arrow::Array& array, Budget& budget) {
  if (columns::visit_number_type(array.type_id(), [](auto) {})) return share(array.data(), budget);
  switch (array.type_id()) {
    case Type::NA:
    case Type::BOOL:
    case Type::STRING:
    case Type::BINARY: return share(array.data(), budget);
    case Type::HALF_FLOAT: return cast(array, arrow::float32(), budget);
    case Type::DECIMAL128:
    case Type::DECIMAL256: return cast(array, arrow::float64(), budget);
    case Type::DATE32:
    case Type::TIME32: return cast(array, arrow::int32(), budget);
    case Type::DATE64:
    case Type::TIME64:
    case Type::TIMESTAMP:
    case Type::DURATION: return cast(array, arrow::int64(), budget);
    case Type::LARGE_STRING:
    case Type::STRING_VIEW: return cast(array, arrow::utf8(), budget);
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
    case Type::FIXED_SIZE_BINARY: return cast(array, arrow::binary(), budget);
    case Type::LIST:
    case Type::MAP: return from_list<arrow::ListArray>(array, AsBlob::yes, budget);
    case Type::LARGE_LIST: return from_list<arrow::LargeListArray>(array, AsBlob::yes, budget);
    case Type::FIXED_SIZE_LIST:
      return from_list<arrow::FixedSizeListArray>(array, AsBlob::no, budget);
    case Type::STRUCT: return from_struct(static_cast<const arrow::StructArray&>(array), budget);
    case Type::DENSE_UNION:
    case Type::SPARSE_UNION:
      return from_union(static_cast<const arrow::UnionArray&>(array), budget);
    case Type::DICTIONARY:
      return from_dictionary(static_cast<const arrow::DictionaryArray&>(array), budget);
    case Type::EXTENSION:
      return to_plain(*static_cast<const arrow::ExtensionArray&>(array).storage(), budget);
    default: return unsupported("its type is ", array.type()->ToString());
  }
}

}  // namespace

Result<Column> to_batches(const arrow::Array& component, Budget& budget) {
  if (component.type_id() == Type::LIST)
    return from_list<arrow::ListArray>(component, AsBlob::no, budget);
  // Any other column has one instance in each row.
  if (component.length() > INT32_MAX) return too_long();
  TR_ASSIGN(const Column instances, to_plain(component, budget));
  TR_TRY(budget.charge(instances->length, sizeof(int32_t)));
  Buffer offsets;
  for (int64_t row = 0; row <= instances->length; ++row) offsets.put(static_cast<int32_t>(row));
  return arrow::ArrayData::Make(
      arrow::list(instances->type), instances->length,
      {validity_of(*arrow::MakeArray(instances)), to_arrow(std::move(offsets))}, {instances});
}

Result<Column> to_instances(const arrow::ArrayData& batches, Surplus surplus, Budget& budget) {
  const auto place_of = [&](int64_t row) {
    const auto [column, first, count] = columns::Cell(batches, row).elements();
    const bool has_one = count == 1 || (count > 1 && surplus == Surplus::take_first);
    return has_one ? std::optional<int64_t>(first) : std::nullopt;
  };
  return pick(batches.child_data[0], batches.length, place_of, budget);
}

}  // namespace tailrace::source::rrd
