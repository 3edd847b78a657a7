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

 private:
  engine::Engine& engine_;
  /// Keeps this run's versions apart from those that a page remembers of an earlier one.
  const std::string version_prefix_;
  /// One query at a time, since each may use all cores and all of SQL's memory.
  std::mutex sql_mutex_;
};

}  // namespace tailrace::server
