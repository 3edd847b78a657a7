#include "sql/session.h"

#include <arrow/type.h>

#include <algorithm>

#include "base/stop.h"

namespace tailrace::sql {

Session::Session(const store::StoreSet& stores, Database database, Progress* progress,
                 std::stop_token stop)
    : stores_(stores),
      stop_(std::move(stop)),
      catalog_{[this](const std::string& topic) { return find_table(topic); }, progress},
      database_(std::move(database)) {}

Status Session::admit(const std::string& sql, const std::string& tree) {
  TR_TRY(check_running(stop_));
  TR_TRY(register_scan(database_, catalog_));
  mentioned_ = underscored_words(sql);
  TR_ASSIGN(const Outline found, outline(database_, tree, stop_));
  snapshots_ = stores_.snapshots();
  TR_TRY(create_views(found, store::topic_names(*snapshots_)));
  snapshots_.reset();
  for (const auto& [topic, table] : tables_) {
    std::vector<Limit> limits;
    if (const auto conditions = found.conditions.find(topic);
        conditions != found.conditions.end()) {
      for (const Condition& condition : conditions->second) {
        TR_TRY(check_running(stop_));
        if (auto limit = limit_of(*table, condition)) limits.push_back(*std::move(limit));
      }
    }
    for (const auto& [timeline, range] : limits) table->prune(timeline, range);
    table->open_bundles();
    for (const auto& [timeline, range] : limits) table->prune(timeline, range);
  }
  return check_running(stop_);
}

// Without a view, DuckDB would take a topic called "scan.json" for a file, and list no topics.
// Names that differ only in case cannot both be views, and are left to the scan to tell apart.
Status Session::create_views(const Outline& outline, const std::vector<std::string>& topics) {
  std::map<std::string, int> spellings;
  for (const std::string& topic : topics) ++spellings[ascii_lower(topic)];
  for (const std::string& topic : topics) {
    if (!outline.lists_tables && !outline.tables.contains(topic)) continue;
    TR_TRY(check_running(stop_));
    TR_TRY(find_table(topic).status());
    if (spellings[ascii_lower(topic)] > 1 || topic.empty() ||
        topic.find('\0') != std::string::npos) {
      continue;
    }
    TR_TRY(database_.execute(concat("CREATE VIEW ", quote_name(topic), " AS FROM ", scan_function,
                                    "(", quote_text(topic), ")")));
  }
  return {};
}

Result<std::shared_ptr<const Table>> Session::find_table(const std::string& topic) {
  if (const auto known = tables_.find(topic); known != tables_.end()) return known->second;
  TR_ASSIGN(Table table,
            make_table(snapshots_ ? *snapshots_ : stores_.snapshots(), topic, mentioned_, stop_));
  if (!snapshots_) table.open_bundles();  // Otherwise admit() does, once it has pruned.
  return tables_[topic] = std::make_shared<Table>(std::move(table));
}

std::optional<Session::Limit> Session::limit_of(const Table& table,
                                                const Condition& condition) const {
  const auto column = std::ranges::find(table.columns, condition.column,
                                        [](const TableColumn& c) { return ascii_lower(c.name); });
  if (column == table.columns.end() || column->kind != TableColumn::Kind::timeline)
    return std::nullopt;
  const bool is_timestamp = column->type->id() == arrow::Type::TIMESTAMP;
  if (condition.as_epoch_ns && !is_timestamp) return std::nullopt;

  // Only for types that DuckDB compares with the column exactly: against a float, it would round
  // the column. Rounding a decimal to the nearest integer loses no row, since both ends count.
  const bool as_timestamp = is_timestamp && !condition.as_epoch_ns;
  const char* value = as_timestamp ? "epoch_ns(x::TIMESTAMP_NS)" : "x::BIGINT";
  const char* exact = as_timestamp ? "VARCHAR|DATE|TIMESTAMP(_.?S)?" : ".*INT|U?INTEGER|DECIMAL.*";
  const auto text =
      database_.fetch_text(concat("SELECT ", value, "::VARCHAR FROM (", condition.constant,
                                  ") t(x) WHERE typeof(x) SIMILAR TO '", exact, "'"));
  const auto time = text.ok() ? parse_integer<Time>(text->value_or("")) : std::nullopt;
  if (!time) return std::nullopt;
  return Limit{
      column->key,
      {condition.is_lower_bound ? *time : min_time, condition.is_upper_bound ? *time : max_time}};
}

std::vector<CollectedSpan> Session::collected() const {
  std::vector<CollectedSpan> spans;
  for (const auto& [topic, table] : tables_) {
    for (const Table::Recording& recording : table->recordings) {
      const auto gap = recording.gaps.find(log_time_timeline);
      if (gap != recording.gaps.end())
        spans.push_back({recording.info.id, topic, gap->first, gap->second});
    }
  }
  return spans;
}

Status Session::explain(const Status& error) {
  const std::scoped_lock lock(catalog_.mutex);
  return catalog_.failure.ok() ? error : catalog_.failure;
}

}  // namespace tailrace::sql
