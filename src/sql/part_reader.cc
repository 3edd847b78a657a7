#include "sql/part_reader.h"

#include <algorithm>
#include <numeric>

#include "base/utf8.h"
#include "columns/unify.h"
#include "sql/vectors.h"
#include "store/subset.h"

namespace tailrace::sql {

using Kind = TableColumn::Kind;

namespace {

/// The store frees a chunk of such rows alone, so those in other chunks must not show either.
std::shared_ptr<const store::Rows> without_hidden(std::shared_ptr<const store::Rows> rows,
                                                  const store::Statics& statics) {
  if (statics.chunks().empty()) return rows;
  std::vector<uint32_t> shown;
  for (uint32_t row = 0; row < rows->rows().size(); ++row) {
    if (!statics.hide(rows->rows()[row].written)) shown.push_back(row);
  }
  return shown.size() == rows->rows().size()
             ? rows
             : store::select_rows(std::move(rows), std::move(shown));
}

std::shared_ptr<const store::Rows> only_within(std::shared_ptr<const store::Rows> rows,
                                               TimeRange window) {
  const std::span<const store::Row> all = rows->rows();
  const auto first = std::ranges::lower_bound(all, window.min, {}, &store::Row::log_time);
  const auto end =
      std::ranges::upper_bound(first, all.end(), window.max, {}, &store::Row::log_time);
  if (end - first == std::ssize(all)) return rows;
  std::vector<uint32_t> inside(end - first);
  std::iota(inside.begin(), inside.end(), static_cast<uint32_t>(first - all.begin()));
  return store::select_rows(std::move(rows), std::move(inside));
}

}  // namespace

Result<PartReader> PartReader::open(const Table& table, const Table::Part& part,
                                    std::span<const TableColumn* const> columns) {
  PartReader reader;
  reader.recording_ = &table.recordings[part.recording];
  TR_ASSIGN(reader.rows_, part.chunk->load(store::Keep::no));
  if (!part.chunk->is_static()) {
    if (table.window) reader.rows_ = only_within(reader.rows_, *table.window);
    reader.rows_ = without_hidden(reader.rows_, reader.recording_->statics);
  }
  if (reader.done()) return reader;
  for (const TableColumn* column : columns) {
    Input& input = reader.inputs_.emplace_back(column);
    if (column->kind == Kind::timeline) {
      TR_ASSIGN(input.times, reader.rows_->times(column->key));
    }
  }
  TR_TRY(reader.decode_fields(part));
  return reader;
}

Status PartReader::decode_fields(const Table::Part& part) {
  std::vector<int> wanted;
  std::vector<Input*> targets;
  bool wants_errors = false;
  for (Input& input : inputs_) {
    wants_errors |= input.column->kind == Kind::error;
    if (input.column->kind != Kind::field) continue;
    const std::optional<int> index = store::find_field(rows_->fields(), input.column->key);
    if (index && recording_->statics.shows(*part.chunk, input.column->key)) {
      wanted.push_back(*index);
      targets.push_back(&input);
    } else {
      TR_ASSIGN(input.field, columns::nulls(input.column->type, std::ssize(rows_->rows())));
    }
  }
  if (wanted.empty() && !wants_errors) return {};

  TR_ASSIGN(store::Decoded decoded, rows_->decode(wanted));
  for (size_t i = 0; i < targets.size(); ++i) {
    TR_ASSIGN(targets[i]->field, columns::conform(decoded.columns[i], targets[i]->column->type));
  }
  failures_ = std::move(decoded.failures);
  for (store::DecodeFailure& failure : failures_) failure.reason = valid_utf8(failure.reason);
  return {};
}

void PartReader::read(duckdb_data_chunk output) {
  const int64_t count =
      std::min(std::ssize(rows_->rows()) - next_row_, static_cast<int64_t>(duckdb_vector_size()));
  for (size_t i = 0; i < inputs_.size(); ++i) {
    fill(inputs_[i], count, duckdb_data_chunk_get_vector(output, i));
  }
  duckdb_data_chunk_set_size(output, count);
  next_row_ += count;
}

void PartReader::fill(const Input& input, int64_t count, duckdb_vector vector) const {
  const Kind kind = input.column->kind;
  if (kind == Kind::field) {
    copy_rows(*input.field, next_row_, count, vector);
    return;
  }
  void* data = duckdb_vector_get_data(vector);
  for (int64_t out = 0; out < count; ++out) {
    const size_t row = next_row_ + out;
    if (kind == Kind::sequence) {
      static_cast<uint64_t*>(data)[out] = rows_->rows()[row].sequence;
    } else if (kind == Kind::timeline) {
      static_cast<Time*>(data)[out] = input.times[row].value_or(0);
      if (!input.times[row]) set_null(vector, out);
    } else if (const auto bytes = bytes_at(*input.column, row)) {
      set_bytes(vector, out, *bytes);
    } else {
      set_null(vector, out);
    }
  }
}

std::optional<std::string_view> PartReader::bytes_at(const TableColumn& column, size_t row) const {
  if (column.kind == Kind::recording) return recording_->info.id;
  if (column.kind == Kind::raw) return to_text(rows_->rows()[row].payload);
  if (column.kind == Kind::label) {
    const auto label = recording_->info.labels.find(column.key);
    if (label == recording_->info.labels.end()) return std::nullopt;
    return label->second;
  }
  const auto failure = std::ranges::lower_bound(failures_, row, {}, &store::DecodeFailure::row);
  if (failure == failures_.end() || failure->row != row) return std::nullopt;
  return failure->reason;
}

}  // namespace tailrace::sql
