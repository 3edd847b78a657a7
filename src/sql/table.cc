#include "sql/table.h"

#include <arrow/type.h>

#include <algorithm>

#include "base/utf8.h"
#include "store/bundle.h"

namespace tailrace::sql {

using Kind = TableColumn::Kind;

namespace {

void sort_by_start(std::vector<Table::Part>& parts) {
  const auto start_of = [](const Table::Part& part) {
    return part.chunk->info().static_row ? min_time : part.chunk->bounds(log_time_timeline).min;
  };
  if (!std::ranges::is_sorted(parts, {}, start_of)) std::ranges::stable_sort(parts, {}, start_of);
}

}  // namespace

std::vector<TableColumn> make_columns(const store::TopicSchema& schema,
                                      const std::set<std::string>& labels,
                                      const std::set<std::string>& mentioned) {
  std::vector<TableColumn> columns;
  UniqueNames names;
  const auto add = [&](Kind kind, const std::string& key, ColumnType type) {
    columns.push_back({column_name(key, names), kind, key, std::move(type)});
  };
  for (const std::string& timeline : schema.timelines()) {
    add(Kind::timeline, timeline, store::column_type_of(schema.kind_of(timeline)));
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

std::set<std::string> underscored_words(const std::string& sql) {
  constexpr std::string_view word = "abcdefghijklmnopqrstuvwxyz0123456789_";
  const std::string lower = ascii_lower(sql);
  std::set<std::string> words;
  for (size_t start = lower.find_first_of(word); start != std::string::npos;) {
    const size_t end = lower.find_first_not_of(word, start);
    if (lower[start] == '_') words.insert(lower.substr(start, end - start));
    start = lower.find_first_of(word, end);
  }
  return words;
}

void Table::prune(std::string_view timeline, TimeRange range) {
  std::erase_if(parts,
                [&](const Part& part) { return !part.chunk->bounds(timeline).overlaps(range); });
  for (Recording& recording : recordings) {
    const auto gap = recording.gaps.find(timeline);
    if (gap == recording.gaps.end() || !gap->second.overlaps(range)) recording.gaps.clear();
  }
}

void Table::open_bundles() {
  for (Part& part : std::exchange(parts, {})) {
    if (const auto* bundle = dynamic_cast<const store::Bundle*>(part.chunk.get())) {
      for (const store::ChunkPtr& chunk : bundle->open()) parts.push_back({chunk, part.recording});
    } else {
      parts.push_back(std::move(part));
    }
  }
  sort_by_start(parts);
}

Result<Table> make_table(std::span<const store::SnapshotPtr> snapshots, std::string_view topic,
                         const std::set<std::string>& mentioned, const std::stop_token& stop) {
  Table table;
  store::TopicSchema schema;
  std::set<std::string> labels;
  for (const store::SnapshotPtr& snapshot : snapshots) {
    for (const auto& [label, value] : snapshot->info.labels) labels.insert(label);
    if (!snapshot->has_topic(topic)) continue;
    const store::Topic& content = snapshot->topic(topic);
    TR_TRY(schema.include(content, stop));
    for (const auto& chunks : {content.statics.chunks(), content.chunks()}) {
      for (const auto& chunk : chunks) table.parts.push_back({chunk, table.recordings.size()});
    }
    Table::Recording& recording = table.recordings.emplace_back(snapshot->info, content.statics);
    for (const auto& [name, timeline] : content.timelines) {
      if (!timeline.gap.times.empty()) recording.gaps[name] = timeline.gap.times;
    }
  }
  if (table.recordings.empty()) return unknown_name("topic", topic, store::topic_names(snapshots));
  sort_by_start(table.parts);
  table.columns = make_columns(schema, labels, mentioned);
  return table;
}

std::string column_name(std::string_view name, UniqueNames& taken) {
  std::string accepted = name.empty() ? "_" : valid_utf8(name);
  std::ranges::replace(accepted, '\0', '_');
  return taken.take(accepted);
}

}  // namespace tailrace::sql
