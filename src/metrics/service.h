#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "metrics/arrow_rows.h"
#include "metrics/buckets.h"
#include "metrics/connector.h"
#include "metrics/workspace.h"
#include "tailrace/metrics.h"

namespace tailrace::cache {
class Resolver;
}

namespace tailrace::metrics {

struct ServiceOptions {
  std::string project;  ///< A folder, or one view's file.
  TakeTurn take_turn;
  std::vector<Driver> drivers = server_drivers();
  BucketSizes bucket_sizes;
  std::function<std::chrono::steady_clock::time_point()> now = std::chrono::steady_clock::now;
};

/// What the cache keeps of an answer.
struct Outcome : Columns {
  std::vector<CollectedSpan> collected;

  size_t bytes() const { return bytes_of(*this) + collected.size() * sizeof(CollectedSpan); }
};

struct Answer : MetricsReport {
  std::shared_ptr<const Outcome> outcome;
};

/// Answers questions of a project's views, as Database's members of like names. Thread-safe.
class Service {
 public:
  /// Loads no view yet. The resolver must outlive it.
  static Result<std::shared_ptr<Service>> open(cache::Resolver& resolver, ServiceOptions options);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  Result<Answer> query(const MetricsQuery& query, const std::stop_token& stop);
  Result<std::string> sql(const MetricsQuery& query, const std::stop_token& stop);
  Result<MetricsTimeRange> time_range(const std::string& view, const std::stop_token& stop);
  Result<std::vector<MetricsView>> views(const std::stop_token& stop);

 private:
  struct State;

  explicit Service(std::unique_ptr<State> state);

  const std::unique_ptr<State> state_;
};

}  // namespace tailrace::metrics
