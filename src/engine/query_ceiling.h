#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <stop_token>
#include <thread>

namespace tailrace::engine {

/// Bounds how far an untrusted query may grow the process, for as long as it lives. DuckDB's own
/// limit leaves out the values in flight and the state of aggregates such as median(), so that one
/// line of SQL could take all of the machine's memory.
///
/// It watches the resident set, and stops the query. That comes too late for a single function
/// call that takes gigabytes, so a program can also have its allocators ask may_allocate().
class QueryCeiling {
 public:
  /// Smaller allocations are never refused, since not every caller can fail.
  static constexpr size_t large_bytes = size_t{1} << 20;

  /// On the query's thread, before it starts any other. One at a time in a process.
  QueryCeiling(size_t growth_bytes, const std::stop_token& stop);
  QueryCeiling(const QueryCeiling&) = delete;
  QueryCeiling& operator=(const QueryCeiling&) = delete;
  ~QueryCeiling();

  /// Follows the caller's, and also fires at the ceiling.
  std::stop_token stop() const { return stop_.get_token(); }
  /// Of the one that lives now.
  static bool was_reached() { return has_reached; }

  /// False only on the threads of a query that would pass its ceiling.
  static bool may_allocate(size_t bytes) { return bytes < large_bytes || has_room_for(bytes); }

 private:
  static bool has_room_for(size_t bytes);

  static inline std::atomic<size_t> ceiling = 0;  ///< 0 for none.
  static inline std::atomic<bool> has_reached = false;

  std::array<char, 16> thread_name_before_{};
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> forward_;
  std::jthread watcher_;
};

}  // namespace tailrace::engine
