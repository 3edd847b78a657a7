#include "metrics/topic_tables.h"

#include <arrow/type.h>

namespace tailrace::metrics {
namespace {

void add_rows(cache::Scope& scope, const std::string& name, const Bucket& bucket,
              sql::Table& table) {
  const store::Topic& topic =
      read_topic(scope, bucket.store, name, bucket.times.value_or(TimeRange()));
  for (const store::ChunkPtr& chunk :
       bucket.times ? topic.on(log_time_timeline).chunks.overlapping(*bucket.times)
                    : topic.statics.chunks()) {
    table.parts.push_back({chunk, table.recordings.size()});
  }
  table.recordings.push_back({*bucket.recording, topic.statics});
}

}  // namespace

const store::Topic& read_topic(cache::Scope& scope, cache::StoreId store, const std::string& topic,
                               TimeRange times) {
  return scope.topic(store, {topic, "", log_time_timeline, times});
}

Result<TopicTables> TopicTables::make(cache::Scope& scope, const std::set<std::string>& names,
                                      const std::set<std::string>& words) {
  TopicTables tables;
  tables.words_ = words;
  for (const std::string& name : names) {
    const auto holds = [&](const auto& recording) {
      return scope.has_topic(recording.first, name);
    };
    if (std::ranges::none_of(scope.recordings(), holds)) continue;
    TR_ASSIGN(auto columns, tables.columns_of(scope, name));
    tables.fingerprint_ += cache::spell(name, columns.size());
    for (const sql::TableColumn& column : columns) {
      tables.fingerprint_ += cache::spell(column.name, static_cast<int>(column.kind), column.key,
                                          column.type->fingerprint());
    }
    tables.columns_[name] = std::move(columns);
  }
  return tables;
}

Result<std::vector<sql::TableColumn>> TopicTables::columns_of(cache::Scope& scope,
                                                              const std::string& topic) const {
  if (const auto known = columns_.find(topic); known != columns_.end()) return known->second;
  store::TopicSchema schema;
  std::set<std::string> labels;
  bool is_held = false;
  for (const auto& [store, info] : scope.recordings()) {
    for (const auto& [label, value] : info.labels) labels.insert(label);
    if (!scope.has_topic(store, topic)) continue;
    is_held = true;
    // Any row may bring a timeline or a field.
    TR_TRY(schema.include(read_topic(scope, store, topic, TimeRange::all()), scope.stop()));
  }
  if (!is_held) return unknown_name("topic", topic, scope.topic_names());
  return sql::make_columns(schema, labels, words_);
}

Result<TopicTables::TablePtr> TopicTables::empty(cache::Scope& scope,
                                                 const std::string& topic) const {
  TR_ASSIGN(auto columns, columns_of(scope, topic));
  return std::make_shared<const sql::Table>(std::move(columns));
}

Result<TopicTables::TablePtr> TopicTables::whole(cache::Scope& scope, const std::string& topic,
                                                 std::optional<TimeRange> window) const {
  sql::Table table{.window = window};
  TR_ASSIGN(table.columns, columns_of(scope, topic));
  for (const auto& [store, info] : scope.recordings()) {
    if (!scope.has_topic(store, topic)) continue;
    if (!window) add_rows(scope, topic, {store, &info}, table);
    add_rows(scope, topic, {store, &info, window.value_or(TimeRange::all())}, table);
  }
  return std::make_shared<const sql::Table>(std::move(table));
}

TopicTables::TablePtr TopicTables::of(cache::Scope& scope, const std::string& topic,
                                      const Bucket& bucket) const {
  sql::Table table{.columns = columns_.at(topic), .window = bucket.times};
  add_rows(scope, topic, bucket, table);
  return std::make_shared<const sql::Table>(std::move(table));
}

std::vector<CollectedSpan> TopicTables::collected(cache::Scope& scope, TimeRange window) const {
  std::vector<CollectedSpan> spans;
  for (const auto& [store, info] : scope.recordings()) {
    for (const auto& [topic, columns] : columns_) {
      const TimeRange lost =
          read_topic(scope, store, topic, window).on(log_time_timeline).gap.times;
      if (lost.overlaps(window))
        spans.push_back({info.id, topic, std::string(log_time_timeline), lost});
    }
  }
  return spans;
}

}  // namespace tailrace::metrics
