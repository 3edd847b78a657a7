#include <algorithm>

#include "metrics/connector.h"
#include "metrics/recipe.h"
#include "metrics/source.h"
#include "metrics/topic_tables.h"

namespace tailrace::metrics {
namespace {

using RowsPtr = std::shared_ptr<const Rows>;

/// DuckDB would take a name such as "scan.json" for a file's.
std::string topic_sql(const View& view) {
  return concat("tailrace_topic(", duckdb_dialect().quote_text(view.table.text), ')');
}

std::string identify(const Bucket& bucket) {
  const TimeRange times = bucket.times.value_or(TimeRange());
  std::string identity = cache::spell(bucket.store, times.min, times.max);
  for (const auto& [label, value] : bucket.recording->labels)
    identity += cache::spell(label, value);
  return identity;
}

/// Reads only the chunks that may hold it.
Result<std::optional<Time>> last_log_time(const store::Topic& topic) {
  const store::TimelineIndex& chunks = topic.on(log_time_timeline).chunks;
  std::optional<Time> last;
  Time floor = min_time;
  Status status;
  chunks.visit_backwards(max_time, floor, [&](const auto& entry) {
    const auto order = entry.value->order(log_time_timeline);
    status = order.status();
    if (order.ok() && !(*order)->times().empty())
      last = floor = std::max(floor, (*order)->times().back());
    return order.ok();
  });
  TR_TRY(status);
  return last;
}

class RecordingReading final : public Reading {
 public:
  RecordingReading(Context& context, const View& view, const std::stop_token& stop)
      : Reading(context, stop), view_(view) {}

  /// With no version, nothing is cached.
  Status open(const Input* version, const Mentions& mentions, const std::set<std::string>& words) {
    TR_ASSIGN(tables_, TopicTables::make(scope(), mentions.tables, words));
    scans_once_ = view_.model.empty() && !mentions.has_subquery;
    if (version != nullptr) cache_under({version}, tables_.fingerprint(), {});
    TR_ASSIGN(auto bound, remember<Relation>(scope(), "metrics view", "", [&](cache::Scope& inner) {
                return Relation::bind(view_, duckdb_dialect(), topic_sql(view_), describer(inner));
              }));
    use(std::move(bound));
    return {};
  }

  Status check_derived() { return relation().check_derived(describer(scope())); }

  Result<std::optional<Time>> watermark() override {
    if (!key_age() || !view_.watermark.empty() || !is_on_log_time()) return Reading::watermark();
    std::optional<Time> last;
    for (const auto& [store, info] : scope().recordings()) {
      const store::Topic& topic = read_topic(scope(), store, view_.table.text, TimeRange::all());
      // A static row may hide the last.
      if (!topic.statics.chunks().empty()) return Reading::watermark();
      TR_ASSIGN(const auto own, last_log_time(topic));
      last = std::max(last, own);
    }
    return last;
  }

  Result<Rows> aggregate(cache::Scope& scope, const Aggregation& aggregation) override {
    if (!key_age()) return compute_whole(scope, aggregation);
    TR_ASSIGN(const bool is_volatile, check_volatile(scope, aggregation));
    if (is_volatile) return compute_whole(scope, aggregation);
    const std::string sql =
        relation().sql({aggregation.keys, aggregation.aggregates, aggregation.filter});
    TR_ASSIGN(
        const auto recipe, remember<Recipe>(scope, "metrics recipe", sql, [&](cache::Scope& inner) {
          return Recipe::make(relation(), aggregation, context().syntax, describer(inner), stop());
        }));
    if (!recipe->topic || !tables_.has(*recipe->topic)) return compute_whole(scope, aggregation);
    const auto partials = compute_buckets(scope, *recipe, *recipe->topic, aggregation);
    // A limit may leave few enough rows of groups that are too many to keep.
    if (partials.status().code() == StatusCode::unsupported)
      return compute_whole(scope, aggregation);
    TR_TRY(partials.status());
    std::vector<const Rows*> given = {&recipe->no_rows};
    for (const RowsPtr& partial : *partials) given.push_back(partial.get());
    return context().workspace.run(
        aggregation.wrapping.around(recipe->merge_sql),
        {[&](const std::string& topic) { return tables_.whole(scope, topic, {}); }, given}, stop());
  }

  std::vector<CollectedSpan> collected(cache::Scope& scope,
                                       const Aggregation& aggregation) override {
    // Once new rows have moved the range, nobody will ask for this answer: let them evict it.
    if (aggregation.is_relative) tables_.collected(scope, TimeRange::all());
    return tables_.collected(scope, window_of(aggregation).value_or(TimeRange::all()));
  }

 private:
  bool is_on_log_time() const { return scans_once_ && view_.timeseries.text == log_time_timeline; }

  /// The log times outside which no row passes the aggregation's range.
  std::optional<TimeRange> window_of(const Aggregation& aggregation) const {
    return is_on_log_time() ? aggregation.range : std::nullopt;
  }

  Relation::Run describer(cache::Scope& scope) {
    return [this, &scope](const std::string& sql) {
      return context().workspace.run(
          sql, {[&](const std::string& topic) { return tables_.empty(scope, topic); }}, stop());
    };
  }

  Result<Rows> compute_whole(cache::Scope& scope, const Aggregation& aggregation) {
    const auto topics = [&](const std::string& topic) {
      return tables_.whole(scope, topic, window_of(aggregation));
    };
    return context().workspace.run(relation().sql(aggregation), {topics}, stop());
  }

  Result<Rows> compute_bucket(cache::Scope& scope, const Bucket& bucket,
                              const Aggregation& aggregation) {
    const auto topics = [&](const std::string& topic) { return tables_.of(scope, topic, bucket); };
    return context().workspace.run(relation().sql(aggregation), {topics}, stop());
  }

  Result<std::vector<RowsPtr>> compute_buckets(cache::Scope& scope, const Recipe& recipe,
                                               const std::string& name,
                                               const Aggregation& aggregation) {
    const std::optional<TimeRange> window = window_of(aggregation);
    std::vector<Time> edges;
    if (aggregation.range && aggregation.is_relative)
      edges = {aggregation.range->min, aggregation.range->max};
    std::vector<RowsPtr> partials;
    size_t rows = 0;
    for (const auto& [store, info] : scope.recordings()) {
      const TimeRange times = window.value_or(TimeRange::all());
      const store::Topic& topic = read_topic(scope, store, name, times);
      std::vector<Bucket> buckets;
      if (!window && !topic.statics.chunks().empty()) buckets.push_back({store, &info});
      for (const TimeRange each : choose_buckets(topic.on(log_time_timeline).chunks, times, edges,
                                                 context().bucket_sizes)) {
        buckets.push_back({store, &info, each});
      }
      for (const Bucket& bucket : buckets) {
        TR_ASSIGN(RowsPtr partial, partial_of(scope, recipe, bucket, aggregation));
        if (!partial) continue;
        rows += partial->rows.size();
        if (rows > max_rows) return too_many_rows();
        partials.push_back(std::move(partial));
      }
    }
    return partials;
  }

  /// The times of the bucket's rows, on the view's timeseries.
  Result<TimeRange> span_of(cache::Scope& scope, const Bucket& bucket) {
    TR_ASSIGN(const RowsPtr extent,
              remember<Rows>(scope, "metrics span", identify(bucket), [&](cache::Scope& inner) {
                return compute_bucket(inner, bucket, relation().extent());
              }));
    const auto times = times_in(*extent);
    return TimeRange{times.at(0).value_or(max_time), times.at(1).value_or(min_time)};
  }

  /// Null if the bucket has no row in the range. One that the range holds whole is the same entry
  /// for every range.
  Result<RowsPtr> partial_of(cache::Scope& scope, const Recipe& recipe, Bucket bucket,
                             const Aggregation& aggregation) {
    std::optional<TimeRange> range;
    bool is_cut = false;
    if (const auto window = window_of(aggregation); window && bucket.times) {
      is_cut = !window->contains(*bucket.times);
      bucket.times = bucket.times->intersect(*window);
    } else if (aggregation.range && *aggregation.range != TimeRange::all()) {
      TR_ASSIGN(const TimeRange span, span_of(scope, bucket));
      if (!span.overlaps(*aggregation.range)) return nullptr;
      is_cut = !aggregation.range->contains(span);
      range = is_cut ? *aggregation.range : TimeRange::all();
    } else {
      range = aggregation.range;
    }
    const auto compute = [&](cache::Scope& inner) {
      Aggregation partial = recipe.partial;
      partial.range = range;
      return compute_bucket(inner, bucket, partial);
    };
    // The next refresh will cut it elsewhere.
    if (is_cut && aggregation.is_relative) {
      TR_ASSIGN(Rows rows, compute(scope));
      return std::make_shared<const Rows>(std::move(rows));
    }
    const TimeRange cut = range.value_or(TimeRange());
    return remember<Rows>(scope, "metrics bucket",
                          cache::spell(recipe.id, cut.min, cut.max, identify(bucket)), compute);
  }

  const View& view_;
  TopicTables tables_;
  bool scans_once_ = false;
};

class RecordingSource final : public Source {
 public:
  using Source::Source;

  Status check(const std::stop_token& stop) override {
    for (const Placed& each : Relation::statements(view(), duckdb_dialect(), topic_sql(view()))) {
      const Status status = context().syntax.add_mentions(each.text, mentions_, stop);
      if (!status.ok()) return within(each.place.text, status);
      words_.merge(sql::underscored_words(each.text));
    }
    if (const Placed& key = view().cache.key_sql; !key.empty()) {
      Mentions unused;
      const Status status = context().syntax.add_mentions(key.text, unused, stop);
      if (!status.ok()) return within(key.place.text, status);
    }
    RecordingReading reading(context(), view(), stop);
    TR_TRY(reading.open(nullptr, mentions_, words_));
    return reading.check_derived();
  }

  Result<std::unique_ptr<Reading>> read(bool use_cache, const std::stop_token& stop) override {
    auto reading = std::make_unique<RecordingReading>(context(), view(), stop);
    TR_TRY(reading->open(use_cache ? &version() : nullptr, mentions_, words_));
    return reading;
  }

  std::vector<std::string> warnings() const override {
    const CacheSettings& cache = view().cache;
    if (cache.enabled.value_or(true) && cache.key_sql.empty() && !cache.key_ttl) return {};
    return {cache.place.text + ": ignored, since over recordings caching is always on, and exact"};
  }

 private:
  Mentions mentions_;
  std::set<std::string> words_;
};

}  // namespace

std::unique_ptr<Source> make_recording_source(Context& context, View view) {
  return std::make_unique<RecordingSource>(context, std::move(view));
}

}  // namespace tailrace::metrics
