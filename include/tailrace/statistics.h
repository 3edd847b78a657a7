#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tailrace/hub.h"

/// Snapshots, which own their contents and do not change as the database does.
namespace tailrace {

/// Where the memory limit goes, in bytes.
struct MemoryStatistics {
  size_t limit = 0;
  size_t live = 0;     ///< Rows that have no file behind them.
  size_t index = 0;    ///< What is known of the rows in files, and clears.
  size_t loaded = 0;   ///< Rows and columns that can be read or decoded again.
  size_t answers = 0;  ///< The cache.
  size_t sql = 0;      ///< Set aside for the query that is running.
  size_t queues = 0;   ///< Live rows on their way into the store.
  /// The program, its stacks and its allocator's slack, if the limit is for the whole process.
  size_t other = 0;
};

/// Of one cached function.
struct CacheStatistics {
  uint64_t hits = 0;
  uint64_t misses = 0;  ///< Each is one computation.
  uint64_t entries = 0;
  uint64_t bytes = 0;
  std::map<std::string, uint64_t> evictions;  ///< By cause.
};

struct Statistics {
  MemoryStatistics memory;
  uint64_t collected_rows = 0;
  uint64_t dropped_rows = 0;  ///< By the user.
  uint64_t compactions = 0;
  uint64_t unloaded_chunks = 0;
  std::map<std::string, CacheStatistics> resolvers;  ///< By name.
  std::vector<SubscriberStatistics> subscribers;
};

}  // namespace tailrace
