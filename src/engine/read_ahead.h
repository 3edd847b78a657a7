#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "base/thread.h"

namespace tailrace::engine {

/// Makes `count` items on several threads, for one thread that takes them in order. That thread
/// makes items too rather than wait. No more are made ahead than fit in `budget_bytes`, which may
/// be none.
template <typename T>
class ReadAhead {
 public:
  static constexpr size_t budget_bytes = size_t{16} << 20;

  /// `size_of` tells roughly how many bytes an item will take.
  ReadAhead(size_t count, std::function<uint64_t(size_t)> size_of, std::function<T(size_t)> make)
      : count_(count), size_of_(std::move(size_of)), make_(std::move(make)) {
    constexpr size_t most_threads = 4;
    const size_t threads = std::min({count, most_threads, usable_cores()});
    depth_ = 2 * threads;
    for (size_t i = 1; i < threads; ++i) {
      helpers_.emplace_back([this](const std::stop_token& stop) { help(stop); });
    }
  }

  /// Call it at most `count` times.
  T next() {
    std::unique_lock lock(mutex_);
    if (pending_.empty()) make_one(lock);
    while (!is_first_ready() && has_room()) make_one(lock);
    std::future<T> first = std::move(pending_.front().item);
    pending_bytes_ -= pending_.front().bytes;
    pending_.pop_front();
    lock.unlock();
    changed_.notify_all();
    return first.get();
  }

 private:
  struct Pending {
    std::future<T> item;
    uint64_t bytes = 0;
  };

  bool is_first_ready() const {
    return pending_.front().item.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  bool has_room() const {
    return started_ < count_ && pending_.size() < depth_ &&
           pending_bytes_ + next_size() <= budget_bytes;
  }

  /// Capped, since it comes from a file's index and the sums must not overflow.
  uint64_t next_size() const { return std::min<uint64_t>(size_of_(started_), budget_bytes + 1); }

  void make_one(std::unique_lock<std::mutex>& lock) {
    std::packaged_task<T()> task([this, index = started_] { return make_(index); });
    pending_.push_back({task.get_future(), next_size()});
    pending_bytes_ += pending_.back().bytes;
    ++started_;
    lock.unlock();
    task();
    lock.lock();
  }

  void help(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return has_room(); }) && !stop.stop_requested()) {
      make_one(lock);
    }
  }

  const size_t count_;
  const std::function<uint64_t(size_t)> size_of_;
  const std::function<T(size_t)> make_;
  size_t depth_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  size_t started_ = 0;
  std::deque<Pending> pending_;
  uint64_t pending_bytes_ = 0;
  std::vector<std::jthread> helpers_;  ///< Last, so that they end before what they use.
};

}  // namespace tailrace::engine
