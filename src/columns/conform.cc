// The half of unify.h that moves values.

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/data.h>
#include <arrow/array/util.h>
#include <arrow/type.h>

#include <algorithm>
#include <limits>

#include "base/errors.h"
#include "columns/buffer.h"
#include "columns/format.h"
#include "columns/numbers.h"
#include "columns/unify.h"

namespace tailrace::columns {
namespace {

Result<Column> from_arrow(const arrow::Result<std::shared_ptr<arrow::Array>>& array) {
  if (!array.ok()) return unsupported("cannot build a column: ", array.status().message());
  return (*array)->data();
}

Status mismatch(const Column& column, const ColumnType& type) {
  return invalid_argument("a column of ", column->type->ToString(), " cannot become ",
                          type->ToString());
}

// Each of these takes a column with no offset, and shares its validity with the result.

Result<Column> conform_numbers(const Column& column, const ColumnType& type) {
  if (unify(column->type, type)->id() != type->id()) return mismatch(column, type);
  Buffer values;
  visit_number_type(column->type->id(), [&]<typename From>(From) {
    visit_number_type(type->id(), [&]<typename To>(To) {
      auto* out = reinterpret_cast<To*>(values.extend(column->length * sizeof(To)).data());
      std::transform(column->GetValues<From>(1), column->GetValues<From>(1) + column->length, out,
                     [](From value) { return static_cast<To>(value); });
    });
  });
  return arrow::ArrayData::Make(
      type, column->length, {column->buffers[0], to_arrow(std::move(values))}, column->null_count);
}

Result<Column> conform_to_text(const Column& column) {
  std::string text;
  Buffer offsets;
  offsets.put(int32_t{0});
  for (int64_t row = 0; row < column->length; ++row) {
    append_text(text, *column, row);
    if (text.size() > std::numeric_limits<int32_t>::max()) {
      return unsupported("a column holds more than 2 GiB of text");
    }
    offsets.put(static_cast<int32_t>(text.size()));
  }
  return arrow::ArrayData::Make(arrow::utf8(), column->length,
                                {column->buffers[0], to_arrow(std::move(offsets)),
                                 arrow::Buffer::FromString(std::move(text))},
                                column->null_count);
}

Result<Column> conform_list(const Column& column, const ColumnType& type) {
  const Column used =
      column->child_data[0]->Slice(0, column->GetValues<int32_t>(1)[column->length]);
  TR_ASSIGN(Column items, conform(used, type->field(0)->type()));
  return arrow::ArrayData::Make(type, column->length, column->buffers, {std::move(items)},
                                column->null_count);
}

Result<Column> conform_struct(const Column& column, const ColumnType& type) {
  const auto& own = static_cast<const arrow::StructType&>(*column->type);
  std::vector<Column> children;
  for (const auto& field : type->fields()) {
    const int index = own.GetFieldIndex(field->name());
    TR_ASSIGN(children.emplace_back(),
              index < 0
                  ? nulls(field->type(), column->length)
                  : conform(column->child_data[index]->Slice(0, column->length), field->type()));
  }
  return arrow::ArrayData::Make(type, column->length, column->buffers, std::move(children),
                                column->null_count);
}

}  // namespace

Result<Column> conform(const Column& column, const ColumnType& type) {
  if (column->type->Equals(*type)) return column;
  if (column->type->id() == arrow::Type::NA || column->length == 0) {
    return nulls(type, column->length);
  }
  // A copy of a slice has no offset, and none of the rows that the slice left out.
  TR_ASSIGN(const Column whole, column->offset == 0
                                    ? column
                                    : from_arrow(arrow::Concatenate({arrow::MakeArray(column)})));
  if (type->id() == arrow::Type::STRING) return conform_to_text(whole);
  if (type->id() != whole->type->id()) return conform_numbers(whole, type);
  if (type->id() == arrow::Type::LIST) return conform_list(whole, type);
  if (type->id() == arrow::Type::STRUCT) return conform_struct(whole, type);
  return mismatch(column, type);
}

Result<Column> nulls(const ColumnType& type, int64_t length) {
  return from_arrow(arrow::MakeArrayOfNull(type, length));
}

Result<Column> gather(const ColumnType& type, std::span<const Column> sources,
                      std::span<const Piece> pieces) {
  int64_t longest_gap = 0;
  for (const Piece& piece : pieces) {
    if (piece.source == Piece::null_source) longest_gap = std::max(longest_gap, piece.length);
  }
  Column gap;
  if (longest_gap > 0) {
    TR_ASSIGN(gap, nulls(type, longest_gap));
  }

  arrow::ArrayVector slices;
  for (const Piece& piece : pieces) {
    if (piece.length == 0) continue;
    slices.push_back(
        arrow::MakeArray(piece.source == Piece::null_source
                             ? gap->Slice(0, piece.length)
                             : sources[piece.source]->Slice(piece.offset, piece.length)));
  }
  if (slices.empty()) return nulls(type, 0);
  if (slices.size() == 1) return slices[0]->data();
  return from_arrow(arrow::Concatenate(slices));
}

}  // namespace tailrace::columns
