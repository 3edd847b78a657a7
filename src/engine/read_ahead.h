#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace tailrace::engine {

/// Makes `count` items on several threads, for one thread that takes them in order. That thread
/// makes items too rather than wait. T has a bytes() member.
///
/// An item's size is known only once it is made, so it is expected to be as large as the recent
/// ones were. No more are made ahead than would fit in `budget_bytes`, which may be none.
template <typename T>
class ReadAhead {
 public:
  static constexpr size_t budget_bytes = size_t{16} << 20;

  ReadAhead(size_t count, std::function<T(size_t)> make) : count_(count), make_(std::move(make)) {
    constexpr size_t most_threads = 4;
    const size_t threads =
        std::min({count, most_threads, size_t{std::thread::hardware_concurrency()}});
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
    std::future<T> first = std::move(pending_.front());
    pending_.pop_front();
    lock.unlock();
    changed_.notify_all();
    return first.get();
  }

 private:
  bool is_first_ready() const {
    return pending_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  bool has_room() const {
    return started_ < count_ && pending_.size() < depth_ &&
           expected_bytes_ <= budget_bytes / (pending_.size() + 1);
  }

  void make_one(std::unique_lock<std::mutex>& lock) {
    std::packaged_task<T()> task([this, index = started_++] {
      T item = make_(index);
      const std::scoped_lock relock(mutex_);
      expected_bytes_ = std::max(item.bytes(), index == 0 ? 0 : expected_bytes_ / 8 * 7);
      return item;
    });
    pending_.push_back(task.get_future());
    lock.unlock();
    task();
    changed_.notify_all();
    lock.lock();
  }

  void help(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return has_room(); }) && !stop.stop_requested()) {
      make_one(lock);
    }
  }

  const size_t count_;
  const std::function<T(size_t)> make_;
  size_t depth_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  size_t started_ = 0;
  size_t expected_bytes_ = SIZE_MAX;
  std::deque<std::future<T>> pending_;
  std::vector<std::jthread> helpers_;  ///< Last, so that they end before what they use.
};

}  // namespace tailrace::engine
