#include "engine/export/batch.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>

#include <algorithm>
#include <numeric>

#include "base/errors.h"
#include "base/utf8.h"
#include "store/topic_schema.h"

namespace tailrace::engine::exporting {
namespace {

using Kind = ColumnKey::Kind;
using Text = std::optional<std::string_view>;

Status to_status(const arrow::Status& status) {
  return status.ok() ? Status() : unsupported("cannot hold the rows: ", status.message());
}

/// A column of what `value_at` gives for each row, with null for nothing.
template <typename Builder>
Result<Column> build(const ColumnType& type, size_t length, const auto& value_at) {
  Builder builder(type, arrow::default_memory_pool());
  TR_TRY(to_status(builder.Reserve(static_cast<int64_t>(length))));
  for (size_t row = 0; row < length; ++row) {
    const auto value = value_at(row);
    const arrow::Status appended = value ? builder.Append(*value) : builder.AppendNull();
    if (!appended.ok()) return to_status(appended);
  }
  Column column;
  TR_TRY(to_status(builder.FinishInternal(&column)));
  column->type = type;
  return column;
}

size_t bytes_of(const arrow::ArrayData& column) {
  constexpr size_t bookkeeping = 256;
  size_t bytes = bookkeeping;
  for (const auto& buffer : column.buffers) bytes += buffer ? buffer->capacity() + bookkeeping : 0;
  for (const Column& child : column.child_data) bytes += bytes_of(*child);
  return bytes;
}

class Decoder {
 public:
  Decoder(const store::Chunk& chunk, const store::Rows& rows) : chunk_(chunk), rows_(rows) {}

  Result<Batch> run(const RecordingInfo& recording) && {
    TR_TRY(add_timelines());
    TR_TRY(add_constant({Kind::recording, "recording"}, recording.id));
    for (const auto& [label, value] : recording.labels) {
      if (label != "robot") TR_TRY(add_constant({Kind::label, label}, value));
    }
    std::vector<int> all(rows_.fields().size());
    std::iota(all.begin(), all.end(), 0);
    TR_ASSIGN(store::Decoded decoded, rows_.decode(all));
    for (const int index : all) {
      batch_.columns.push_back(
          {{Kind::field, rows_.fields()[index]->name()}, std::move(decoded.columns[index])});
    }
    TR_TRY(add_extras(decoded.failures));
    return std::move(batch_);
  }

 private:
  template <typename Builder>
  Status add(ColumnKey key, const ColumnType& type, const auto& value_at) {
    TR_ASSIGN(Column column, build<Builder>(type, rows_.rows().size(), value_at));
    batch_.columns.push_back({std::move(key), std::move(column)});
    return {};
  }

  Status add_constant(ColumnKey key, std::string_view value) {
    const std::string text = valid_utf8(value);
    return add<arrow::BinaryBuilder>(std::move(key), arrow::utf8(),
                                     [&](size_t) { return Text(text); });
  }

  Status add_timelines() {
    store::TopicSchema schema{rows_.fields()};
    for (const TimelineBounds& timeline : chunk_.info().timelines) {
      if (!is_built_in_timeline(timeline.name))
        schema.user_timelines.emplace(timeline.name, timeline.kind);
    }
    for (const std::string& name : schema.timelines()) {
      TR_ASSIGN(const auto times, rows_.times(name));
      const TimelineKind kind = schema.kind_of(name);
      TR_TRY(add<arrow::Int64Builder>(
          {kind == TimelineKind::timestamp ? Kind::timestamps : Kind::steps, name},
          store::column_type_of(kind), [&](size_t row) { return times[row]; }));
    }
    return {};
  }

  Status add_extras(const std::vector<store::DecodeFailure>& failures) {
    const std::span<const store::Row> rows = rows_.rows();
    TR_TRY(add<arrow::Int64Builder>({Kind::extra, "_sequence"}, arrow::int64(), [&](size_t row) {
      return std::optional(static_cast<int64_t>(rows[row].sequence));
    }));
    std::vector<std::optional<std::string>> reasons(rows.size());
    for (const auto& [row, reason] : failures) reasons[row] = valid_utf8(reason);
    TR_TRY(add<arrow::BinaryBuilder>({Kind::extra, "_raw"}, arrow::binary(), [&](size_t row) {
      return reasons[row] ? Text(to_text(rows[row].payload)) : std::nullopt;
    }));
    TR_TRY(add<arrow::BinaryBuilder>({Kind::extra, "_error"}, arrow::utf8(),
                                     [&](size_t row) { return Text(reasons[row]); }));
    if (!chunk_.is_static()) return {};
    return add<arrow::Int64Builder>({Kind::extra, "_static_since"},
                                    store::column_type_of(TimelineKind::timestamp),
                                    [&](size_t row) { return std::optional(rows[row].log_time); });
  }

  const store::Chunk& chunk_;
  const store::Rows& rows_;
  Batch batch_;
};

}  // namespace

Result<Batch> Batch::decode(const store::Chunk& chunk, const store::Rows& rows,
                            const RecordingInfo& recording) {
  return Decoder(chunk, rows).run(recording);
}

int64_t Batch::length() const { return columns.front().values->length; }

size_t Batch::bytes() const {
  size_t sum = 0;
  for (const Entry& column : columns) sum += bytes_of(*column.values);
  return sum;
}

}  // namespace tailrace::engine::exporting
