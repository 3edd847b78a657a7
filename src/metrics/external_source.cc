#include "metrics/file_connector.h"
#include "metrics/source.h"

namespace tailrace::metrics {
namespace {

constexpr std::chrono::seconds default_key_ttl{60};

/// The one place where a view's cache settings get their defaults.
struct CachePolicy {
  CachePolicy(const CacheSettings& settings, bool is_local)
      : is_enabled(settings.enabled.value_or(is_local)),
        has_key_sql(!settings.key_sql.empty()),
        keys_on_watermark(!has_key_sql && !is_local),
        key_ttl(settings.key_ttl ? std::chrono::nanoseconds(*settings.key_ttl) : default_key_ttl) {}

  bool is_enabled;
  bool has_key_sql;
  bool keys_on_watermark;
  Clock::duration key_ttl;
};

/// Numbers a data key's values as they follow each other, and evicts what read the one before.
class Revisions {
 public:
  explicit Revisions(cache::Resolver& resolver) : input_(resolver) {}

  const Input& input() const { return input_; }
  uint64_t note(std::string key) {
    const std::scoped_lock lock(mutex_);
    if (key_ == key) return number_;
    key_ = std::move(key);
    input_.set(concat(++number_));
    return number_;
  }

 private:
  Input input_;
  std::mutex mutex_;
  std::optional<std::string> key_;
  uint64_t number_ = 0;
};

/// The term for which a probe is good. The first call after its end starts the next.
class Lease {
 public:
  explicit Lease(cache::Resolver& resolver) : input_(resolver) {}

  const Input& input() const { return input_; }
  void renew_if_over(Clock::time_point now, Clock::duration length) {
    const std::scoped_lock lock(mutex_);
    if (start_ && now - *start_ < length) return;
    start_ = now;
    input_.set(concat(++term_));
  }
  bool is_in(const std::string& term) {
    const std::scoped_lock lock(mutex_);
    return term == concat(term_);
  }

 private:
  Input input_;
  std::mutex mutex_;
  std::optional<Clock::time_point> start_;
  uint64_t term_ = 0;
};

struct Probe {
  Clock::time_point started;
  uint64_t revision = 0;          ///< If it gives the data key.
  std::optional<Time> watermark;  ///< If it gives that.

  static size_t bytes() { return sizeof(Probe); }
};
using ProbePtr = std::shared_ptr<const Probe>;

/// Tells null from any text, and no row from a row of nulls.
std::string serialise(const Rows& rows) {
  std::string key = cache::spell(rows.headings.size(), rows.rows.size());
  for (const Row& row : rows.rows) {
    for (const Datum& value : row)
      key += is_null(value) ? "-" : cache::spell(duckdb_dialect().literal(value));
  }
  return key;
}

class ExternalSource final : public Source {
 public:
  ExternalSource(Context& context, View view, std::shared_ptr<Connector> connector)
      : Source(context, std::move(view)),
        connector_(std::move(connector)),
        files_(dynamic_cast<const FileConnector*>(connector_.get())) {}

  Status check(const std::stop_token& stop) override;
  Result<std::unique_ptr<Reading>> read(bool use_cache, const std::stop_token& stop) override;

  std::vector<std::string> warnings() const override {
    if (policy().is_enabled || !policy().has_key_sql) return {};
    return {view().cache.key_sql.place.text +
            ": not used, since caching is off; turn it on with \"enabled: true\""};
  }

 private:
  class ExternalReading;

  CachePolicy policy() const { return {view().cache, files_ != nullptr}; }
  std::string table_sql() const { return connector_->table_sql(view().table.text); }

  Relation::Run runner(const std::stop_token& stop) const {
    return [this, stop](const std::string& sql) { return connector_->run({sql}, stop); };
  }
  Result<Relation> bind(const std::stop_token& stop) const {
    return Relation::bind(view(), connector_->dialect(), table_sql(), runner(stop));
  }

  /// Runs `probe` once in a term, however many ask.
  Result<ProbePtr> once_in_term(std::string_view function, const std::stop_token& stop,
                                const std::function<Status(Probe&)>& probe) {
    for (bool is_first_try = true;; is_first_try = false) {
      lease_.renew_if_over(context().now(), policy().key_ttl);
      cache::Scope scope(context().resolver, stop);
      const std::string& lease = lease_.input().name();
      const std::string term = scope.input(lease).value_or("");
      bool is_overtaken = false;
      Result<ProbePtr> outcome = scope.resolve<Probe>(
          {function, cache::spell(lease, term)}, [&](cache::Scope& inner) -> Result<Probe> {
            inner.input(lease);
            // The term has just ended, and another caller is probing for the next.
            is_overtaken = is_first_try && !lease_.is_in(term);
            if (is_overtaken) return cancelled("overtaken");
            Probe made{context().now()};
            TR_TRY(probe(made));
            return made;
          });
      if (!is_overtaken) return outcome;
    }
  }

  Result<ProbePtr> probe_key(const std::stop_token& stop) {
    return once_in_term("metrics key", stop, [&](Probe& probe) {
      const Placed& key = view().cache.key_sql;
      const Result<Rows> rows = connector_->run({key.text, /*as_exact_text=*/true}, stop);
      if (!rows.ok()) return within(key.place.text, rows.status());
      probe.revision = keys_.note(serialise(*rows));
      return Status();
    });
  }

  Result<ProbePtr> probe_watermark(const std::stop_token& stop) {
    return once_in_term("metrics watermark", stop, [&](Probe& probe) {
      const Result<Rows> rows = connector_->run({relation_->sql(relation_->watermark())}, stop);
      if (!rows.ok()) return within("asking for the watermark", rows.status());
      probe.watermark = times_in(*rows).at(0);
      if (policy().keys_on_watermark) probe.revision = keys_.note(serialise(*rows));
      return Status();
    });
  }

  const std::shared_ptr<Connector> connector_;
  const FileConnector* const files_;          ///< Null for a server.
  Mentions mentions_;                         ///< Only with files.
  std::shared_ptr<const Relation> relation_;  ///< As of check().
  Lease lease_{context().resolver};
  Revisions keys_{context().resolver};
  Revisions stamps_{context().resolver};
};

class ExternalSource::ExternalReading final : public Reading {
 public:
  /// After the data key is known, so that its scope is of a moment that has that key.
  ExternalReading(ExternalSource& source, const std::stop_token& stop)
      : Reading(source.context(), stop), source_(source) {}

  /// `probe` is null if the files' stamp is all the key.
  void cache_by(ProbePtr probe, uint64_t stamp) {
    probe_ = std::move(probe);
    cache_under({&source_.version(), &source_.keys_.input(), &source_.stamps_.input()},
                cache::spell(stamp, probe_ ? probe_->revision : 0),
                probe_ ? context().now() - probe_->started : Clock::duration());
  }

  /// A file that is replaced may have other types.
  Status bind() {
    if (source_.files_ == nullptr) {
      use(source_.relation_);
      return {};
    }
    TR_ASSIGN(auto bound, remember<Relation>(scope(), "metrics view", "",
                                             [&](cache::Scope&) { return source_.bind(stop()); }));
    use(std::move(bound));
    return {};
  }

  Result<std::optional<Time>> watermark() override {
    if (!key_age() || source_.files_ != nullptr) return Reading::watermark();
    if (source_.policy().keys_on_watermark) return probe_->watermark;
    // The last time changes only with the data, but an expression may read the clock.
    if (source_.view().watermark.empty()) return Reading::watermark();
    TR_ASSIGN(const ProbePtr probe, source_.probe_watermark(stop()));
    return probe->watermark;
  }

  Result<Rows> aggregate(cache::Scope& scope, const Aggregation& aggregation) override {
    if (key_age() && source_.files_ != nullptr) TR_TRY(check_volatile(scope, aggregation).status());
    return source_.connector_->run({relation().sql(aggregation)}, stop());
  }

 private:
  ExternalSource& source_;
  ProbePtr probe_;
};

Status ExternalSource::check(const std::stop_token& stop) {
  const CacheSettings& cache = view().cache;
  if (policy().is_enabled && policy().keys_on_watermark && view().timeseries.empty())
    return cache.place.error("with no timeseries there is no watermark, so key_sql is needed");
  TR_ASSIGN(Relation relation, bind(stop));
  TR_TRY(relation.check_derived(runner(stop)));
  relation_ = std::make_shared<const Relation>(std::move(relation));
  if (policy().has_key_sql) {
    const std::string sql = concat("SELECT 1 FROM (\n", cache.key_sql.text, "\n) AS t LIMIT 0");
    if (const Status status = connector_->run({sql}, stop).status(); !status.ok())
      return within(cache.key_sql.place.text, status);
  }
  if (files_ == nullptr) return {};
  for (const Placed& each : Relation::statements(view(), duckdb_dialect(), table_sql()))
    TR_TRY(context().syntax.add_mentions(each.text, mentions_, stop));
  return {};
}

Result<std::unique_ptr<Reading>> ExternalSource::read(bool use_cache, const std::stop_token& stop) {
  if (files_ != nullptr) TR_TRY(files_->check_unshadowed(mentions_.tables));
  const CachePolicy now = policy();
  const bool caches = use_cache && now.is_enabled && mentions_.is_complete;
  ProbePtr probe;
  if (caches && (now.has_key_sql || now.keys_on_watermark)) {
    TR_ASSIGN(probe, now.has_key_sql ? probe_key(stop) : probe_watermark(stop));
  }
  const uint64_t stamp = caches && files_ ? stamps_.note(files_->stamp(mentions_.tables, stop)) : 0;
  auto reading = std::make_unique<ExternalReading>(*this, stop);
  if (caches) reading->cache_by(std::move(probe), stamp);
  TR_TRY(reading->bind());
  return reading;
}

}  // namespace

std::unique_ptr<Source> make_external_source(Context& context, View view,
                                             std::shared_ptr<Connector> connector) {
  return std::make_unique<ExternalSource>(context, std::move(view), std::move(connector));
}

}  // namespace tailrace::metrics
