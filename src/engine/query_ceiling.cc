#include "engine/query_ceiling.h"

#include <pthread.h>

#include <string_view>

#include "base/sleep.h"
#include "engine/memory_limit.h"

namespace tailrace::engine {
namespace {

/// A thread inherits its name, so this marks the workers that DuckDB starts too.
constexpr const char* query_thread = "tailrace-query";
constexpr std::chrono::milliseconds watch_interval{10};

std::array<char, 16> thread_name() {
  std::array<char, 16> name{};
  ::pthread_getname_np(::pthread_self(), name.data(), name.size());
  return name;
}

}  // namespace

QueryCeiling::QueryCeiling(size_t growth_bytes, const std::stop_token& stop)
    : thread_name_before_(thread_name()), forward_(stop, [this] { stop_.request_stop(); }) {
  const size_t most = resident_memory() + growth_bytes;
  has_reached = false;
  watcher_ = std::jthread([this, most](const std::stop_token& ended) {
    while (!has_reached && resident_memory() <= most) {
      sleep_unless_stopped(watch_interval, ended);
      if (ended.stop_requested()) return;
    }
    has_reached = true;
    stop_.request_stop();
  });
  ceiling = most;
  ::pthread_setname_np(::pthread_self(), query_thread);
}

QueryCeiling::~QueryCeiling() {
  ceiling = 0;
  ::pthread_setname_np(::pthread_self(), thread_name_before_.data());
}

bool QueryCeiling::has_room_for(size_t bytes) {
  const size_t most = ceiling;
  if (most == 0 || std::string_view(thread_name().data()) != query_thread) return true;
  if (bytes <= most && resident_memory() <= most - bytes) return true;
  has_reached = true;
  return false;
}

}  // namespace tailrace::engine
