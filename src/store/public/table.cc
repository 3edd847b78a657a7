#include "tailrace/table.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "base/errors.h"
#include "columns/format.h"
#include "columns/unify.h"
#include "store/handles.h"

namespace tailrace {

using detail::Handles;

namespace {

Status from_arrow(const arrow::Status& status) {
  return status.ok() ? Status() : unsupported("cannot export to Arrow: ", status.message());
}

}  // namespace

namespace detail {

void TableData::append(std::vector<Column> columns, int64_t rows) {
  if (rows == 0) return;
  batches.push_back(columns::make_struct(fields, std::move(columns), rows));
  ends.push_back((ends.empty() ? 0 : ends.back()) + rows);
}

Value Handles::wrap(const std::shared_ptr<const void>& owner, columns::Cell cell) {
  Value value;
  if (!cell.is_null()) value.column_ = {owner, cell.column()};
  value.row_ = cell.row();
  return value;
}

columns::Cell Handles::unwrap(const Value& value) {
  if (value.is_null()) return {};
  return {*static_cast<const arrow::ArrayData*>(value.column_.get()), value.row_};
}

Table Handles::wrap(TableData data) {
  Table table;
  table.data_ = std::make_shared<const TableData>(std::move(data));
  return table;
}

}  // namespace detail

std::optional<double> Value::number() const { return Handles::unwrap(*this).number(); }
std::optional<int64_t> Value::integer() const { return Handles::unwrap(*this).integer(); }
std::string Value::text() const { return Handles::unwrap(*this).text(); }
std::span<const std::byte> Value::bytes() const { return Handles::unwrap(*this).bytes(); }

std::string Value::json() const {
  if (is_null()) return "null";
  std::string out;
  JsonWriter json(out);
  columns::write_json(json, *Handles::unwrap(*this).column(), row_);
  return out;
}

Value Value::operator[](std::string_view name) const {
  return Handles::wrap(column_, Handles::unwrap(*this)[name]);
}

std::vector<std::string> Value::names() const {
  std::vector<std::string> all;
  const arrow::ArrayData* column = Handles::unwrap(*this).column();
  if (column == nullptr || column->type->id() != arrow::Type::STRUCT) return all;
  for (const auto& field : column->type->fields()) all.push_back(field->name());
  return all;
}

std::vector<Value> Value::items() const {
  std::vector<Value> all;
  for (const columns::Cell item : Handles::unwrap(*this).items()) {
    all.push_back(Handles::wrap(column_, item));
  }
  return all;
}

Status Value::export_to(ArrowArray* array, ArrowSchema* schema) const {
  const arrow::ArrayData* column = Handles::unwrap(*this).column();
  TR_ASSIGN(const Column one, column ? column->Slice(row_, 1) : columns::nulls(arrow::null(), 1));
  return from_arrow(arrow::ExportArray(*arrow::MakeArray(one), array, schema));
}

Table::Table() : data_(std::make_shared<const detail::TableData>()) {}

int64_t Table::row_count() const { return data_->ends.empty() ? 0 : data_->ends.back(); }

std::vector<std::string> Table::column_names() const {
  std::vector<std::string> names;
  for (const auto& field : data_->fields) names.push_back(field->name());
  return names;
}

Value Table::operator[](int64_t row) const {
  if (row < 0 || row >= row_count()) return {};
  const auto end = std::ranges::upper_bound(data_->ends, row);
  const arrow::ArrayData& batch = *data_->batches[end - data_->ends.begin()];
  return Handles::wrap(data_, {batch, row - (*end - batch.length)});
}

const std::vector<CollectedSpan>& Table::collected() const { return data_->collected; }
const std::vector<Time>& Table::clears() const { return data_->clears; }

Status Table::export_to(ArrowArrayStream* stream) const {
  const auto schema = arrow::schema(data_->fields);
  arrow::RecordBatchVector batches;
  for (const Column& batch : data_->batches) {
    batches.push_back(arrow::RecordBatch::Make(schema, batch->length, batch->child_data));
  }
  const auto reader = arrow::RecordBatchReader::Make(std::move(batches), schema);
  TR_TRY(from_arrow(reader.status()));
  return from_arrow(arrow::ExportRecordBatchReader(*reader, stream));
}

}  // namespace tailrace
