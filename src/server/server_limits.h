#pragma once

#include <chrono>
#include <cstdint>

namespace tailrace::server {

/// Those of a server's limits that its operator can set.
struct Limits {
  /// From a query's arrival, so its wait for a turn counts.
  std::chrono::nanoseconds query_time = std::chrono::seconds(60);
  uint32_t requests_per_second = 2000;  ///< From each address.
};

}  // namespace tailrace::server
