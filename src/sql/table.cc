#include "sql/table.h"

#include <arrow/type.h>

#include <algorithm>

#include "store/topic_schema.h"

namespace tailrace::sql {
namespace {

using Kind = TableColumn::Kind;

std::vector<TableColumn> make_columns(const store::TopicSchema& schema,
                                      const std::set<std::string>& labels,
                                      const std::set<std::string>& mentioned) {
  std::vector<TableColumn> columns;
  UniqueNames names;
  const auto add = [&](Kind kind, const std::string& key, ColumnType type) {
    columns.push_back({column_name(key, names), kind, key, std::move(type)});
  };
  for (const std::string& timeline : schema.timelines()) {
    const auto user = schema.user_timelines.find(timeline);
    const bool is_timestamp =
        user == schema.user_timelines.end() || user->second == TimelineKind::timestamp;
    add(Kind::timeline, timeline,
        is_timestamp ? arrow::timestamp(arrow::TimeUnit::NANO) : arrow::int64());
  }
  add(Kind::recording, "recording", arrow::utf8());
  for (const std::string& label : labels) add(Kind::label, label, arrow::utf8());
  for (const auto& field : schema.fields) add(Kind::field, field->name(), field->type());

  const bool undecodable = schema.has_undecodable_channel;
  if (mentioned.contains("_sequence")) add(Kind::sequence, "_sequence", arrow::uint64());
  if (undecodable || mentioned.contains("_raw")) add(Kind::raw, "_raw", arrow::binary());
  if (undecodable || mentioned.contains("_error")) add(Kind::error, "_error", arrow::utf8());
  return columns;
}

}  // namespace

void Table::prune(std::string_view timeline, TimeRange range) {
  std::erase_if(parts,
                [&](const Part& part) { return !part.chunk->bounds(timeline).overlaps(range); });
}

Result<Table> make_table(const store::Hub& hub, std::string_view topic,
                         const std::set<std::string>& mentioned) {
  Table table;
  store::TopicSchema schema;
  std::set<std::string> labels;
  for (const auto& store : hub.stores()) {
    RecordingInfo info = store->info();
    for (const auto& [label, value] : info.labels) labels.insert(label);
    const store::Selection selection = store->select(topic, log_time_timeline, TimeRange::all());
    if (selection.channels.empty()) continue;
    TR_TRY(schema.include(selection));
    for (const auto* chunks : {&selection.statics.chunks(), &selection.chunks}) {
      for (const auto& chunk : *chunks) table.parts.push_back({chunk, table.recordings.size()});
    }
    table.recordings.push_back({std::move(info), selection.statics});
  }
  if (table.recordings.empty()) return unknown_name("topic", topic, hub.topics());
  std::ranges::stable_sort(table.parts, {}, [](const Table::Part& part) {
    return part.chunk->info().static_row ? min_time : part.chunk->bounds(log_time_timeline).min;
  });
  table.columns = make_columns(schema, labels, mentioned);
  return table;
}

std::string column_name(std::string_view name, UniqueNames& taken) {
  std::string accepted = name.empty() ? "_" : valid_utf8(name);
  std::ranges::replace(accepted, '\0', '_');
  return taken.take(accepted);
}

}  // namespace tailrace::sql
