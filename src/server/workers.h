#pragma once

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

namespace tailrace::server {

/// Threads that run tasks. Not asio::thread_pool, whose constructor waits for ever for the threads
/// that it has if it cannot get another.
class Workers {
 public:
  /// Throws if it cannot get them all.
  explicit Workers(size_t count) {
    threads_.reserve(count);
    while (threads_.size() < count) {
      threads_.emplace_back([this](const std::stop_token& stop) {
        const std::stop_callback interrupt(stop, [this] { tasks_.stop(); });
        const auto even_when_idle = boost::asio::make_work_guard(tasks_);
        tasks_.run();
      });
    }
  }

  void post(auto task) { boost::asio::post(tasks_, std::move(task)); }
  /// Waits for the tasks that have begun. The others never run.
  void stop() { threads_.clear(); }

 private:
  boost::asio::io_context tasks_;
  std::vector<std::jthread> threads_;  ///< Last, so that they end first.
};

}  // namespace tailrace::server
