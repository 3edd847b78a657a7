#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace tailrace::server {

/// What one server is doing and has done, as its operator sees it. Thread-safe.
struct Traffic {
  using Count = std::atomic<uint64_t>;

  enum class QueryEnd : uint8_t { answered, failed, timed_out, abandoned };
  static constexpr std::array<std::string_view, 4> query_end_names = {"answered", "failed",
                                                                      "timed_out", "abandoned"};

  Count connections = 0;             ///< Those that were admitted, and so hold a place.
  Count websockets = 0;              ///< Of those.
  std::array<Count, 600> responses;  ///< By HTTP status.

  Count queries_in_progress = 0;  ///< Running, or waiting for their turn.
  std::array<Count, query_end_names.size()> queries_ended;
  Count query_nanos = 0;  ///< Of those that have ended.
};

/// Adds one to a count for as long as it lives.
class Counted {
 public:
  explicit Counted(Traffic::Count& count) : count_(count) { ++count_; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --count_; }

 private:
  Traffic::Count& count_;
};

}  // namespace tailrace::server
