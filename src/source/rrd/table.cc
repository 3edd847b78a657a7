#include "source/rrd/table.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/util/byte_size.h>

#include <algorithm>
#include <numeric>

#include "columns/unify.h"

namespace tailrace::source::rrd {
namespace {

using Times = std::vector<std::optional<Time>>;

Result<Column> copy_of(const Column& column) {
  const auto copy = arrow::Concatenate({arrow::MakeArray(column)});
  if (!copy.ok()) return unsupported("cannot copy a column: ", copy.status().message());
  return (*copy)->data();
}

class TableRows final : public store::Rows {
 public:
  explicit TableRows(std::shared_ptr<const Table> table) : table_(std::move(table)) {}

  std::span<const store::Row> rows() const override { return table_->rows; }
  const Fields& fields() const override { return table_->fields; }

  Result<Times> times(std::string_view timeline) const override {
    const auto own = std::ranges::find(table_->timelines, timeline, &Table::Timeline::name);
    if (own != table_->timelines.end()) return own->times;
    Times times(table_->rows.size());
    if (table_->is_static) return times;
    if (timeline == log_time_timeline) {
      std::ranges::transform(table_->rows, times.begin(), &store::Row::log_time);
    } else if (timeline == publish_time_timeline) {
      std::ranges::transform(table_->rows, times.begin(), &store::Row::publish_time);
    }
    return times;
  }

  Result<store::Decoded> decode(std::span<const int> wanted) const override {
    store::Decoded out;
    for (const int index : wanted) out.columns.push_back(table_->columns[index]);
    return out;
  }

  Result<store::DecodedRow> decode_row(size_t row) const override {
    store::DecodedRow out{table_->fields};
    for (const Column& column : table_->columns) {
      // A copy, since whoever keeps a slice would keep all the rows.
      TR_ASSIGN(out.columns.emplace_back(), copy_of(column->Slice(static_cast<int64_t>(row), 1)));
    }
    return out;
  }

 private:
  std::shared_ptr<const Table> table_;
};

struct Pick {
  int32_t source;
  uint32_t row;
};

std::vector<Pick> pick_by_rank(std::span<const Selection> selections) {
  std::vector<Pick> picks;
  for (int32_t source = 0; const auto& [table, rows] : selections) {
    if (const auto& chosen = rows) {
      for (const uint32_t row : *chosen) picks.push_back({source, row});
    } else {
      for (uint32_t row = 0; row < table->rows.size(); ++row) picks.push_back({source, row});
    }
    ++source;
  }
  const auto rank = [&](Pick pick) { return selections[pick.source].table->rows[pick.row].rank(); };
  if (!std::ranges::is_sorted(picks, {}, rank)) std::ranges::stable_sort(picks, {}, rank);
  return picks;
}

void join_timelines(std::span<const Selection> selections, std::span<const Pick> picks,
                    Table& out) {
  // For each source, where each of its timelines goes.
  std::vector<std::vector<size_t>> targets;
  for (const Selection& selection : selections) {
    std::vector<size_t>& places = targets.emplace_back();
    for (const Table::Timeline& timeline : selection.table->timelines) {
      const auto known = std::ranges::find(out.timelines, timeline.name, &Table::Timeline::name);
      places.push_back(known - out.timelines.begin());
      if (known == out.timelines.end())
        out.timelines.push_back({timeline.name, timeline.kind, Times(picks.size())});
    }
  }
  for (size_t row = 0; row < picks.size(); ++row) {
    const auto& timelines = selections[picks[row].source].table->timelines;
    for (size_t i = 0; i < timelines.size(); ++i)
      out.timelines[targets[picks[row].source][i]].times[row] = timelines[i].times[picks[row].row];
  }
}

}  // namespace

void Table::set_written(store::Row& row, const store::FieldNames& written) {
  auto known = field_sets.lower_bound(written);
  if (known == field_sets.end() || **known != written)
    known = field_sets.insert(known, std::make_shared<const store::FieldNames>(written));
  row.written = known->get();
}

size_t Table::bytes() const {
  size_t total = sizeof *this + rows.capacity() * sizeof(store::Row) +
                 timelines.size() * rows.size() * sizeof(std::optional<Time>);
  for (const Column& column : columns) total += arrow::util::TotalBufferSize(*column);
  for (const auto& set : field_sets) total += set->size() * 2 * sizeof(std::string);
  return total;
}

Result<Table> join(std::span<const Selection> selections) {
  const Table& first = *selections.front().table;
  const std::vector<Pick> picks = pick_by_rank(selections);
  Table out{.is_static = first.is_static, .fields = first.fields};
  out.rows.reserve(picks.size());
  std::vector<columns::Piece> pieces;
  const store::FieldNames* last_written = nullptr;
  for (const auto [source, index] : picks) {
    store::Row row = selections[source].table->rows[index];
    if (std::exchange(last_written, row.written) == row.written) {
      row.written = out.rows.back().written;
    } else {
      out.set_written(row, *row.written);
    }
    out.rows.push_back(row);
    columns::append_row(pieces, source, index);
  }
  join_timelines(selections, picks, out);
  for (size_t field = 0; field < first.columns.size(); ++field) {
    std::vector<Column> sources;
    for (const Selection& selection : selections)
      sources.push_back(selection.table->columns[field]);
    TR_ASSIGN(out.columns.emplace_back(), columns::gather(sources.front()->type, sources, pieces));
  }
  return out;
}

Status detach(Table& table) {
  for (Column& column : table.columns) {
    TR_ASSIGN(column, copy_of(column));
  }
  return {};
}

store::ChunkInfo describe(store::ChannelPtr channel, const Table& table) {
  if (table.is_static) return store::describe_static(std::move(channel), table.rows.front());
  store::ChunkInfo info{std::move(channel), table.rows.size(), {}, store::written_by(table.rows)};
  TimeRange logged;
  TimeRange published;
  for (const store::Row& row : table.rows) {
    logged.include(row.log_time);
    published.include(row.publish_time);
  }
  widen(info.timelines, log_time_timeline, TimelineKind::timestamp, logged);
  widen(info.timelines, publish_time_timeline, TimelineKind::timestamp, published);
  for (const auto& [name, kind, times] : table.timelines) {
    TimeRange range;
    for (const std::optional<Time>& time : times) {
      if (time) range.include(*time);
    }
    if (!range.empty()) widen(info.timelines, name, kind, range);
  }
  return info;
}

std::shared_ptr<const store::Rows> to_rows(std::shared_ptr<const Table> table) {
  return std::make_shared<const TableRows>(std::move(table));
}

Result<Table> to_table(const store::Chunk& chunk) {
  TR_ASSIGN(const auto loaded, chunk.load(store::Keep::no));
  Table table{.is_static = chunk.is_static(), .fields = loaded->fields()};
  for (const store::Row& row : loaded->rows())
    table.set_written(table.rows.emplace_back(row), *row.written);
  for (const auto& [name, kind, range] : chunk.info().timelines) {
    if (is_built_in_timeline(name)) continue;
    TR_ASSIGN(Times times, loaded->times(name));
    table.timelines.push_back({name, kind, std::move(times)});
  }
  std::vector<int> all(table.fields.size());
  std::iota(all.begin(), all.end(), 0);
  TR_ASSIGN(store::Decoded decoded, loaded->decode(all));
  table.columns = std::move(decoded.columns);
  return table;
}

}  // namespace tailrace::source::rrd
