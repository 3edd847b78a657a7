#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <thread>

#include "base/errors.h"
#include "base/sleep.h"
#include "server/http.h"

namespace tailrace::server {

inline constexpr std::chrono::seconds longest_query{60};
inline constexpr int64_t max_result_rows = 10'000;
inline constexpr size_t max_result_bytes = size_t{32} << 20;

/// A stop token that follows another, and also fires after a time.
class Deadline {
 public:
  Deadline(const std::stop_token& outer, std::chrono::seconds limit)
      : timer_([this, limit](const std::stop_token& cancelled) {
          sleep_unless_stopped(limit, cancelled);
          source_.request_stop();
        }),
        forward_(outer, [this] { timer_.request_stop(); }) {}

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread timer_;
  std::stop_callback<std::function<void()>> forward_;
};

/// The status of a query that ran under a Deadline of longest_query.
inline Status explain_stop(const Status& status, const Request& request) {
  if (status.code() != StatusCode::cancelled || request.stop.stop_requested()) return status;
  return cancelled("the query was stopped at the limit of ", longest_query.count(), " seconds");
}

}  // namespace tailrace::server
