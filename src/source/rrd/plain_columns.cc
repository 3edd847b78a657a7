#include "source/rrd/plain_columns.h"

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>

#include <algorithm>

#include "base/errors.h"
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

Result<Column> to_plain(const arrow::Array& array);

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

Result<Column> cast(const arrow::Array& array, const ColumnType& type) {
  const auto cast = arrow::compute::Cast(array, type, arrow::compute::CastOptions::Unsafe());
  if (!cast.ok()) return unsupported("its type is ", array.type()->ToString());
  return (*cast)->data();
}

template <typename List>
Result<Column> from_list(const arrow::Array& array, AsBlob as_blob) {
  const auto& list = static_cast<const List&>(array);
  const int64_t rows = list.length();
  const int64_t first = rows == 0 ? 0 : list.value_offset(0);
  const int64_t count = rows == 0 ? 0 : list.value_offset(rows) - first;
  if (count > INT32_MAX) return too_long();
  Buffer offsets;
  offsets.put(int32_t{0});
  for (int64_t row = 1; row <= rows; ++row)
    offsets.put(static_cast<int32_t>(list.value_offset(row) - first));
  arrow::BufferVector buffers = {validity_of(list), to_arrow(std::move(offsets))};

  TR_ASSIGN(Column items, to_plain(*list.values()->Slice(first, count)));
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

Result<Column> from_struct(const arrow::StructArray& array) {
  Members members;
  for (int i = 0; i < array.num_fields(); ++i) {
    TR_ASSIGN(Column member, to_plain(*array.field(i)));
    members.add(array.type()->field(i)->name(), std::move(member));
  }
  return std::move(members).finish(array);
}

/// A struct with a member for each variant, of which all but one are null.
Result<Column> from_union(const arrow::UnionArray& array) {
  const bool is_dense = array.mode() == arrow::UnionMode::DENSE;
  Members members;
  for (int i = 0; i < array.num_fields(); ++i) {
    if (array.field(i)->type_id() == Type::NA) continue;
    TR_ASSIGN(const Column variant, to_plain(*array.field(i)));
    std::vector<Piece> pieces;
    for (int64_t row = 0; row < array.length(); ++row) {
      if (array.child_id(row) != i) {
        columns::append_row(pieces, Piece::null_source, row);
      } else if (is_dense) {
        columns::append_row(pieces, 0,
                            static_cast<const arrow::DenseUnionArray&>(array).value_offset(row));
      } else {
        columns::append_row(pieces, 0, row);
      }
    }
    TR_ASSIGN(Column member, columns::gather(variant->type, {&variant, 1}, pieces));
    members.add(array.type()->field(i)->name(), std::move(member));
  }
  return std::move(members).finish(array);
}

Result<Column> from_dictionary(const arrow::DictionaryArray& array) {
  TR_ASSIGN(const Column values, to_plain(*array.dictionary()));
  std::vector<Piece> pieces;
  for (int64_t row = 0; row < array.length(); ++row) {
    const bool is_null = array.indices()->IsNull(row);
    columns::append_row(pieces, is_null ? Piece::null_source : 0,
                        is_null ? row : array.GetValueIndex(row));
  }
  return columns::gather(values->type, {&values, 1}, pieces);
}

Result<Column> to_plain(const arrow::Array& array) {
  if (columns::visit_number_type(array.type_id(), [](auto) {})) return array.data();
  switch (array.type_id()) {
    case Type::NA:
    case Type::BOOL:
    case Type::STRING:
    case Type::BINARY: return array.data();
    case Type::HALF_FLOAT: return cast(array, arrow::float32());
    case Type::DECIMAL128:
    case Type::DECIMAL256: return cast(array, arrow::float64());
    case Type::DATE32:
    case Type::TIME32: return cast(array, arrow::int32());
    case Type::DATE64:
    case Type::TIME64:
    case Type::TIMESTAMP:
    case Type::DURATION: return cast(array, arrow::int64());
    case Type::LARGE_STRING:
    case Type::STRING_VIEW: return cast(array, arrow::utf8());
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
    case Type::FIXED_SIZE_BINARY: return cast(array, arrow::binary());
    case Type::LIST:
    case Type::MAP: return from_list<arrow::ListArray>(array, AsBlob::yes);
    case Type::LARGE_LIST: return from_list<arrow::LargeListArray>(array, AsBlob::yes);
    case Type::FIXED_SIZE_LIST: return from_list<arrow::FixedSizeListArray>(array, AsBlob::no);
    case Type::STRUCT: return from_struct(static_cast<const arrow::StructArray&>(array));
    case Type::DENSE_UNION:
    case Type::SPARSE_UNION: return from_union(static_cast<const arrow::UnionArray&>(array));
    case Type::DICTIONARY:
      return from_dictionary(static_cast<const arrow::DictionaryArray&>(array));
    case Type::EXTENSION:
      return to_plain(*static_cast<const arrow::ExtensionArray&>(array).storage());
    default: return unsupported("its type is ", array.type()->ToString());
  }
}

}  // namespace

Result<Column> to_batches(const arrow::Array& component) {
  if (component.type_id() == Type::LIST) return from_list<arrow::ListArray>(component, AsBlob::no);
  // Any other column has one instance in each row.
  if (component.length() > INT32_MAX) return too_long();
  TR_ASSIGN(const Column instances, to_plain(component));
  Buffer offsets;
  for (int64_t row = 0; row <= instances->length; ++row) offsets.put(static_cast<int32_t>(row));
  return arrow::ArrayData::Make(
      arrow::list(instances->type), instances->length,
      {validity_of(*arrow::MakeArray(instances)), to_arrow(std::move(offsets))}, {instances});
}

Result<Column> to_instances(const arrow::ArrayData& batches, Surplus surplus) {
  std::vector<Piece> pieces;
  for (int64_t row = 0; row < batches.length; ++row) {
    const auto [column, first, count] = columns::Cell(batches, row).elements();
    const bool has_one = count == 1 || (count > 1 && surplus == Surplus::take_first);
    columns::append_row(pieces, has_one ? 0 : Piece::null_source, has_one ? first : row);
  }
  return columns::gather(batches.child_data[0]->type, batches.child_data, pieces);
}

}  // namespace tailrace::source::rrd
