#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/resolver.h"
#include "metrics/buckets.h"
#include "metrics/relation.h"
#include "metrics/syntax.h"

namespace tailrace::metrics {

using Clock = std::chrono::steady_clock;

/// What all views of a project share.
struct Context {
  cache::Resolver& resolver;
  TakeTurn take_turn;
  BucketSizes bucket_sizes;
  std::function<Clock::time_point()> now;
  Workspace workspace{take_turn};
  Syntax syntax{workspace};
};

/// An input of the resolver. What read it is evicted when it changes, and when this object ends.
class Input {
 public:
  explicit Input(cache::Resolver& resolver);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() { resolver_.set_input(name_, std::nullopt); }

  /// No other has it.
  const std::string& name() const { return name_; }
  void set(std::string value) { resolver_.set_input(name_, std::move(value)); }

 private:
  cache::Resolver& resolver_;
  const std::string name_;
};

/// One query's look at a view's data. For one thread.
class Reading {
 public:
  virtual ~Reading() = default;

  cache::Scope& scope() { return scope_; }
  const Relation& relation() const { return *relation_; }
  /// Nothing if caching is off.
  std::optional<Clock::duration> key_age() const { return key_age_; }

  /// Nothing if the view has no row.
  virtual Result<std::optional<Time>> watermark();
  /// `scope` is scope(), or one that remember() gave.
  virtual Result<Rows> aggregate(cache::Scope& scope, const Aggregation& aggregation) = 0;
  /// Where that answer lacks rows.
  virtual std::vector<CollectedSpan> collected(cache::Scope& scope, const Aggregation& aggregation);

  /// As Scope::resolve(), for what follows from the view and its data key. With caching off, it
  /// only computes.
  template <typename T>
  Result<std::shared_ptr<const T>> remember(cache::Scope& scope, std::string_view function,
                                            std::string_view arguments, const auto& compute) {
    if (!key_age_) {
      TR_ASSIGN(T made, compute(scope));
      return std::make_shared<const T>(std::move(made));
    }
    return scope.resolve<T>({function, concat(identity_, arguments)}, [&](cache::Scope& inner) {
      for (const Input* input : inputs_) inner.input(input->name());
      return compute(inner);
    });
  }

  /// The times in the one row of Relation::extent() or Relation::watermark().
  Result<std::vector<std::optional<Time>>> times(const Aggregation& aggregation);

 protected:
  Reading(Context& context, std::stop_token stop);

  Context& context() const { return context_; }
  const std::stop_token& stop() const { return stop_; }
  /// Turns caching on. The inputs' names and `key` tell this data and view from any other.
  void cache_under(std::vector<const Input*> inputs, std::string_view key, Clock::duration key_age);
  void use(std::shared_ptr<const Relation> relation) { relation_ = std::move(relation); }
  /// For SQL that DuckDB runs. Says whether it is such, as with now(), that nothing may be kept.
  Result<bool> check_volatile(cache::Scope& scope, const Aggregation& aggregation);

 private:
  Context& context_;
  const std::stop_token stop_;
  cache::Scope scope_;
  std::shared_ptr<const Relation> relation_;
  std::vector<const Input*> inputs_;
  std::string identity_;
  std::optional<Clock::duration> key_age_;
};

/// The first row's integers.
std::vector<std::optional<Time>> times_in(const Rows& rows);

/// One version of a view, joined to its data. Its end evicts all its answers. Thread-safe.
class Source {
 public:
  Source(Context& context, View view) : context_(context), view_(std::move(view)) {}
  virtual ~Source() = default;

  const View& view() const { return view_; }
  /// Call it once, first. Has the engine check all the view's SQL.
  virtual Status check(const std::stop_token& stop) = 0;
  /// It must outlive the reading.
  virtual Result<std::unique_ptr<Reading>> read(bool use_cache, const std::stop_token& stop) = 0;
  virtual std::vector<std::string> warnings() const = 0;

 protected:
  Context& context() const { return context_; }
  const Input& version() const { return version_; }

 private:
  Context& context_;
  const View view_;
  Input version_{context_.resolver};
};

std::unique_ptr<Source> make_recording_source(Context& context, View view);

class Connector;
std::unique_ptr<Source> make_external_source(Context& context, View view,
                                             std::shared_ptr<Connector> connector);

}  // namespace tailrace::metrics
