#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "tailrace/statistics.h"

namespace tailrace::store {

/// As the members of MemoryStatistics.
enum class Use : uint8_t { live, index, loaded, answers, sql, queues, other };

/// One memory limit, and how much of it each use takes. It only counts: whoever holds memory asks
/// how much room there is, and gives some up. Thread-safe.
class Budget {
 public:
  explicit Budget(size_t limit) : limit_(limit) {}

  size_t limit() const { return limit_; }
  size_t used(Use use) const { return used_[static_cast<size_t>(use)]; }
  MemoryStatistics statistics() const;

  /// The limit, less the rest of the process and a margin for work in progress.
  size_t pool() const;
  /// For live rows and indexes together. The rest is never theirs, so that a query does not cost
  /// data.
  size_t room_for_data() const { return pool() / 8 * 5; }
  // The caches share what all else leaves.
  size_t room_for_answers() const { return room_for_caches() / 3; }
  size_t room_for_loaded() const;
  /// Gives the caches this much even if that goes over the limit.
  void reserve_for_caches(size_t bytes) { reserved_for_caches_ = bytes; }

  /// Counts some bytes for as long as it lives. It must not outlive the budget.
  class Charge {
   public:
    Charge(Budget& budget, Use use, size_t bytes = 0)
        : counter_(budget.used_[static_cast<size_t>(use)]) {
      set(bytes);
    }
    Charge(const Charge&) = delete;
    Charge& operator=(const Charge&) = delete;
    ~Charge() { set(0); }

    size_t bytes() const { return bytes_; }
    void set(size_t bytes) { counter_ += bytes - std::exchange(bytes_, bytes); }
    void add(size_t bytes) { set(bytes_ + bytes); }
    void subtract(size_t bytes) { set(bytes_ - bytes); }

   private:
    std::atomic<size_t>& counter_;
    size_t bytes_ = 0;
  };

 private:
  size_t room_for_caches() const;

  const size_t limit_;
  std::atomic<size_t> reserved_for_caches_ = 0;
  std::array<std::atomic<size_t>, 7> used_{};
};

/// `a - b`, or 0 if that is less.
constexpr size_t excess(size_t a, size_t b) { return a > b ? a - b : 0; }

}  // namespace tailrace::store
