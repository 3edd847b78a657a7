#include "cache/scope.h"

#include "base/stop.h"
#include "cache/resolver.h"
#include "store/topic_schema.h"

namespace tailrace::cache {

using Kind = Read::Kind;

Scope::Scope(Resolver& resolver, std::stop_token stop)
    : resolver_(resolver), stop_(std::move(stop)), moment_(resolver.open()) {}

Scope::Scope(const Scope& outer, Flight& flight)
    : resolver_(outer.resolver_), stop_(outer.stop_), moment_(outer.moment_), flight_(&flight) {}

Scope::~Scope() {
  if (flight_ == nullptr) resolver_.close(*moment_);
}

Status Scope::check_running() const { return tailrace::check_running(stop_); }

const store::Snapshot& Scope::snapshot(StoreId store) const {
  static const store::Snapshot none;
  const auto found = moment_->snapshots.find(store);
  return found == moment_->snapshots.end() ? none : *found->second;
}

Watch Scope::watch(std::function<void()> on_change) const {
  return resolver_.watch(reads_, moment_->clock, std::move(on_change));
}

void Scope::record(Read read) { reads_.push_back(std::move(read)); }

Result<std::shared_ptr<const void>> Scope::resolve_any(const Key& key, const Compute& compute) {
  TR_ASSIGN(const auto entry, checked(resolver_.resolve(*this, key, compute)));
  is_cacheable_ &= entry->is_cacheable;
  reads_.insert(reads_.end(), entry->reads.begin(), entry->reads.end());
  return entry->value;
}

Result<StoreId> Scope::find_store(std::string_view recording, std::string_view topic,
                                  std::string_view timeline) {
  record({Kind::catalog});
  std::vector<store::SnapshotPtr> all;
  for (const auto& [id, each] : moment_->snapshots) all.push_back(each);
  TR_ASSIGN(const auto holder, checked(store::find_holder(all, recording, topic)));
  if (const Status names = holder->check_names(topic, timeline); !names.ok())
    return checked<StoreId>(names);
  return holder->store_id;
}

std::vector<std::pair<StoreId, RecordingInfo>> Scope::recordings() {
  record({Kind::catalog});
  std::vector<std::pair<StoreId, RecordingInfo>> all;
  for (const auto& [id, each] : moment_->snapshots) all.emplace_back(id, each->info);
  return all;
}

std::vector<std::string> Scope::topic_names() {
  record({Kind::catalog});
  std::vector<store::SnapshotPtr> all;
  for (const auto& [id, each] : moment_->snapshots) all.push_back(each);
  return store::topic_names(all);
}

bool Scope::has_topic(StoreId store, std::string_view topic) {
  record({Kind::schema, store, std::string(topic)});
  return snapshot(store).has_topic(topic);
}

Result<Fields> Scope::fields(StoreId store, std::string_view topic) {
  record({Kind::schema, store, std::string(topic)});
  store::TopicSchema schema;
  const Status status = schema.include(snapshot(store).topic(topic), stop_);
  if (schema.is_inferred)
    record({Kind::range, store, std::string(topic), "", std::string(log_time_timeline),
            TimeRange::all()});
  return checked(status.ok() ? Result<Fields>(std::move(schema.fields)) : status);
}

Result<store::LatestRows> Scope::find_latest(StoreId store, const store::LatestQuery& query) {
  Result<store::LatestRows> rows = store::find_latest(snapshot(store), query);
  const store::Statics& statics = snapshot(store).topic(query.topic).statics;
  const TimeRange span = rows.ok() ? rows->span : TimeRange{min_time, query.at};
  Read read{Kind::latest, store, std::string(query.topic), "", std::string(query.timeline), span};
  if (query.fields.empty()) record(read);
  for (const std::string& field : query.fields) {
    read.field = field;
    read.times = statics.owner(field) ? TimeRange() : span;
    record(read);
  }
  // A whole row writes the fields of a schema that comes later too.
  record({Kind::schema, store, read.topic});
  return checked(std::move(rows));
}

Result<bool> Scope::settle(Key& key, StoreId store, store::LatestQuery& query) {
  TR_ASSIGN(const store::LatestRows rows, find_latest(store, query));
  query.at = rows.same_from;
  if (rows.span.empty()) query.timeline = log_time_timeline;
  key.arguments = spell(store, query.topic, query.timeline, query.at, key.arguments);
  for (const std::string& field : query.fields) key.arguments += spell(field);
  return !rows.hits.empty();
}

Result<std::optional<store::Latest>> Scope::latest_at(StoreId store,
                                                      const store::LatestQuery& query) {
  TR_ASSIGN(const store::LatestRows rows, find_latest(store, query));
  return checked(store::decode_latest(snapshot(store), query, rows));
}

Result<std::vector<store::KeyState>> Scope::state_at(StoreId store,
                                                     const store::StateQuery& query) {
  Result<store::State> state = checked(store::state_at(snapshot(store), query));
  record({Kind::latest, store, std::string(query.topic), "", std::string(query.timeline),
          state.ok() ? state->span : TimeRange{min_time, query.at}});
  TR_TRY(state.status());
  return std::move(state->keys);
}

const store::Topic& Scope::topic(StoreId store, const store::RangeQuery& query) {
  const store::Topic& topic = snapshot(store).topic(query.topic);
  record({Kind::range, store, std::string(query.topic), std::string(query.field),
          std::string(query.timeline),
          topic.statics.owner(query.field) ? TimeRange() : query.times});
  return topic;
}

Result<store::RangeExtras> Scope::range(StoreId store, const store::RangeQuery& query,
                                        const std::function<Status(const store::Slice&)>& visit) {
  topic(store, query);
  return checked(store::range(snapshot(store), query, [&](const store::Slice& slice) {
    TR_TRY(check_running());
    return visit(slice);
  }));
}

std::optional<std::string> Scope::input(std::string_view name) {
  record({Kind::input, 0, std::string(name)});
  const auto found = moment_->inputs->find(name);
  return found == moment_->inputs->end() ? std::nullopt : std::optional(found->second);
}

}  // namespace tailrace::cache
