#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

namespace tailrace::server {

/// Holds each caller to a rate, and lets one that was quiet make up for a few seconds. Thread-safe.
class RateLimit {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds burst{5};

  /// The rate is above zero.
  explicit RateLimit(uint32_t per_second) : per_second_(per_second) {}

  uint32_t per_second() const { return per_second_; }

  /// Counts the request, unless it is one too many.
  bool admit(const std::string& caller) {
    const Clock::time_point now = Clock::now();
    const std::scoped_lock lock(mutex_);
    std::erase_if(paid_off_at_, [&](const auto& entry) { return entry.second < now; });
    Clock::time_point& paid_off = paid_off_at_.try_emplace(caller, now).first->second;
    const Clock::time_point next =
        paid_off + Clock::duration(std::chrono::seconds(1)) / per_second_;
    if (next > now + burst) return false;
    paid_off = next;
    return true;
  }

 private:
  const uint32_t per_second_;
  std::mutex mutex_;
  /// When each caller's requests so far would be done, at exactly the rate.
  std::map<std::string, Clock::time_point> paid_off_at_;
};

}  // namespace tailrace::server
