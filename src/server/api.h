#pragma once

#include <mutex>
#include <string>

#include "engine/engine.h"
#include "server/http.h"

namespace tailrace::server {

/// The routes under /api/. Each returns its answer's JSON. docs/http.md describes them.
class Api {
 public:
  explicit Api(engine::Engine& engine);

  Result<std::string> state(const Request& request);
  Result<std::string> stats(const Request& request);
  Result<std::string> fields(const Request& request);
  Result<std::string> message(const Request& request);
  Result<std::string> series(const Request& request);
  Result<std::string> sql(const Request& request);
  Result<std::string> histogram(const Request& request);
  Result<std::string> drop(const Request& request);
  Result<std::string> metrics(const Request& request);
  Result<std::string> metrics_sql(const Request& request);
  Result<std::string> metrics_time_range(const Request& request);
  Result<std::string> metrics_views(const Request& request);

 private:
  engine::Engine& engine_;
  /// Keeps this run's versions apart from those that a page remembers of an earlier one.
  const std::string version_prefix_;
  /// Queries take turns in the engine too, but a query's time limit starts only with its turn.
  std::mutex sql_mutex_;
};

}  // namespace tailrace::server
