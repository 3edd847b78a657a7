#include "store/answers.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>

#include "columns/unify.h"
#include "store/handles.h"
#include "store/learned_bounds.h"
#include "store/state_at.h"
#include "store/topic_schema.h"

namespace tailrace::store {
namespace {

using detail::Handles;
using Times = std::vector<std::optional<Time>>;

Result<Value> to_value(const Latest& latest) {
  Fields fields;
  std::vector<Column> values;
  const auto add = [&](const std::string& name, Column column) {
    fields.push_back(arrow::field(name, column->type));
    values.push_back(std::move(column));
  };
  if (const auto& undecoded = latest.undecoded) {
    add("_error", columns::make_text(undecoded->reason));
    add("_raw", columns::make_blob(to_bytes(undecoded->payload)));
  } else {
    TR_ASSIGN(const Column null, columns::nulls(arrow::null(), 1));
    for (const auto& [field, column] : latest.values) add(field, column ? column : null);
  }
  const Column row = columns::make_struct(fields, std::move(values), 1);
  return Handles::wrap(row, {*row, 0});
}

/// Gathers a table's columns, and gives each a name of its own.
class TableBuilder {
 public:
  void add(const std::string& name, Column column) {
    data_.fields.push_back(arrow::field(names_.take(name), column->type));
    columns_.push_back(std::move(column));
  }
  void add_times(const std::string& timeline, TimelineKind kind, const Times& times) {
    add(timeline, columns::make_integers(column_type_of(kind), times));
  }

  detail::TableData finish() && {
    const int64_t rows = columns_.front()->length;
    data_.append(std::move(columns_), rows);
    return std::move(data_);
  }

 private:
  UniqueNames names_;
  detail::TableData data_;
  std::vector<Column> columns_;
};

/// Those of `all` that are named, in that order; or all, if none is.
Result<Fields> choose(const Fields& all, const std::vector<std::string>& names) {
  if (names.empty()) return all;
  Fields chosen;
  for (const std::string& name : names) {
    if (const std::optional<int> index = find_field(all, name)) {
      chosen.push_back(all[*index]);
      continue;
    }
    std::vector<std::string> known;
    for (const auto& field : all) known.push_back(field->name());
    return unknown_name("field", name, known);
  }
  return chosen;
}

/// The rows of a range, across its chunks.
class RangeRows {
 public:
  RangeRows(const Topic& topic, const Fields& fields) : statics_(topic.statics), fields_(fields) {}

  Status find(const Topic& topic, const RangeOptions& options) {
    const TimeRange times{options.start, options.end};
    for (const ChunkPtr& chunk : topic.on(options.timeline).chunks.overlapping(times)) {
      if (!LearnedBounds::of(*chunk, options.timeline).overlaps(times)) continue;
      TR_ASSIGN(const auto order, chunk->order(options.timeline));
      const size_t before = rows_.size();
      for (auto [place, end] = order->within(times); place < end; ++place) {
        if (!shows_any(order->written(place))) continue;
        rows_.push_back(
            {order->rank(place), static_cast<int32_t>(chunks_.size()), order->row(place)});
      }
      if (rows_.size() > before) chunks_.emplace_back(chunk, order->chunk_rows());
    }
    std::ranges::sort(rows_, {}, &Found::rank);
    return {};
  }

  Times times() const {
    Times all(has_static_row() ? 1 : 0);
    for (const Found& row : rows_) all.emplace_back(row.rank.time);
    return all;
  }

  Result<Column> column(const arrow::Field& field) const {
    std::vector<Column> sources;
    std::vector<columns::Piece> pieces;
    const auto add_source = [&](const Chunk& chunk, size_t rows) -> Status {
      TR_ASSIGN(const Column own, chunk.column(field.name()));
      if (own && std::cmp_not_equal(own->length, rows)) return file_changed();
      TR_ASSIGN(sources.emplace_back(),
                own ? columns::conform(own, field.type())
                    : columns::nulls(field.type(), static_cast<int64_t>(rows)));
      return {};
    };
    if (const Chunk* owner = statics_.owner(field.name())) {
      TR_TRY(add_source(*owner, 1));
      pieces = {{0, 0, 1}, {.length = std::ssize(rows_)}};
    } else {
      for (const auto& [chunk, rows] : chunks_) TR_TRY(add_source(*chunk, rows));
      if (has_static_row()) pieces.push_back({.length = 1});
      for (const Found& row : rows_) columns::append_row(pieces, row.source, row.row);
    }
    return columns::gather(field.type(), sources, pieces);
  }

 private:
  struct Found {
    Rank rank;
    int32_t source;
    uint32_t row;
  };

  bool has_static_row() const {
    return std::ranges::any_of(fields_,
                               [&](const auto& field) { return statics_.owner(field->name()); });
  }
  bool shows_any(const FieldNames* written) const {
    if (fields_.empty()) return true;
    return std::ranges::any_of(fields_, [&](const auto& field) {
      return (!written || has_field(*written, field->name())) && !statics_.owner(field->name());
    });
  }

  const Statics& statics_;
  const Fields& fields_;
  std::vector<std::pair<ChunkPtr, size_t>> chunks_;  ///< With how many rows each has.
  std::vector<Found> rows_;
};

}  // namespace

Result<std::optional<LatestRow>> answer_latest(const Snapshot& snapshot, std::string_view topic,
                                               const AtOptions& options) {
  TR_TRY(snapshot.check_names(topic, options.timeline));
  TR_ASSIGN(const std::optional<Latest> latest,
            latest_at(snapshot, {topic, options.timeline, options.at}));
  if (!latest) return std::nullopt;
  TR_ASSIGN(Value fields, to_value(*latest));
  return LatestRow{std::move(fields), latest->time};
}

Result<std::vector<KeyedValue>> answer_state(const Snapshot& snapshot, std::string_view topic,
                                             const AtOptions& options) {
  TR_TRY(snapshot.check_names(topic, options.timeline));
  TR_ASSIGN(State state, state_at(snapshot, {topic, options.timeline, options.at}));
  std::vector<KeyedValue> values;
  values.reserve(state.keys.size());
  for (auto& [key, message, value, time] : state.keys) {
    values.push_back({std::move(key), Handles::wrap(message, value), time});
  }
  return values;
}

Result<Table> answer_range(const Snapshot& snapshot, std::string_view topic,
                           const RangeOptions& options) {
  TR_TRY(snapshot.check_names(topic, options.timeline));
  const TimeRange times{options.start, options.end};
  if (times.empty()) return invalid_argument("the start is after the end");
  const Topic& content = snapshot.topic(topic);
  TopicSchema schema;
  TR_TRY(schema.include(content));
  TR_ASSIGN(const Fields fields, choose(schema.fields, options.fields));

  RangeRows rows(content, fields);
  TR_TRY(rows.find(content, options));
  TableBuilder table;
  table.add_times(options.timeline, content.on(options.timeline).kind, rows.times());
  for (const auto& field : fields) {
    TR_ASSIGN(Column column, rows.column(*field));
    table.add(field->name(), std::move(column));
  }
  detail::TableData data = std::move(table).finish();
  if (!content.statics.hide_everything()) {
    data.clears = snapshot.clears->within(topic, options.timeline, times);
    if (auto span = snapshot.collected(topic, options.timeline, times))
      data.collected = {*std::move(span)};
  }
  return Handles::wrap(std::move(data));
}

Result<Table> read_chunk(const Chunk& chunk, const std::vector<std::string>& fields) {
  // A subscriber reads each chunk once, and should not push out what queries use.
  TR_ASSIGN(const auto rows, chunk.load(Keep::no));
  TopicSchema schema{rows->fields()};
  for (const TimelineBounds& bounds : chunk.info().timelines) {
    if (!is_built_in_timeline(bounds.name)) schema.user_timelines.emplace(bounds.name, bounds.kind);
  }
  TableBuilder table;
  for (const std::string& timeline : schema.timelines()) {
    TR_ASSIGN(const Times times, rows->times(timeline));
    table.add_times(timeline, schema.kind_of(timeline), times);
  }
  std::vector<int> wanted;
  for (int index = 0; index < std::ssize(schema.fields); ++index) {
    if (fields.empty() || has_field(fields, schema.fields[index]->name())) wanted.push_back(index);
  }
  TR_ASSIGN(Decoded decoded, rows->decode(wanted));
  for (size_t i = 0; i < wanted.size(); ++i) {
    table.add(schema.fields[wanted[i]]->name(), std::move(decoded.columns[i]));
  }
  return Handles::wrap(std::move(table).finish());
}

}  // namespace tailrace::store
