#include "log/process.h"

#include <pthread.h>

#include <cstdlib>
#include <mutex>
#include <vector>

#include "log/recording_core.h"

namespace tailrace::detail {

constinit std::atomic<uint32_t> fork_depth = 0;

namespace {

/// Never destroyed.
struct OpenRecordings {
  const OpenRecordings* parents = nullptr;  ///< So that a leak checker still finds them.
  std::mutex mutex;
  std::vector<std::shared_ptr<RecordingCore>> list;
};

OpenRecordings& open_recordings() {
  static OpenRecordings* open = [] {
    pthread_atfork(nullptr, nullptr, [] {
      ++fork_depth;
      open = new OpenRecordings{open};
    });
    return new OpenRecordings;
  }();
  return *open;
}

std::vector<std::shared_ptr<RecordingCore>> list_open() {
  OpenRecordings& open = open_recordings();
  const std::scoped_lock lock(open.mutex);
  return open.list;
}

void retire_user_code() {
  for (const auto& recording : list_open()) recording->retire_user_code();
}

// The lowest priority that programs may use, which runs last.
[[gnu::destructor(101)]] void close_open_recordings() {
  // Errors have been reported.
  for (const auto& recording : list_open()) std::ignore = recording->close();
}

}  // namespace

Status inherited_recording_error() {
  return {StatusCode::invalid_argument,
          "this recording came from the parent process, and drops what a forked child logs; make a "
          "new one in the child"};
}

void remember_open(std::shared_ptr<RecordingCore> recording) {
  OpenRecordings& open = open_recordings();
  const std::scoped_lock lock(open.mutex);
  open.list.push_back(std::move(recording));
}

void forget_open(const RecordingCore& recording) {
  OpenRecordings& open = open_recordings();
  const std::scoped_lock lock(open.mutex);
  std::erase_if(open.list, [&](const auto& other) { return other.get() == &recording; });
}

void retire_user_code_at_exit() { std::atexit(retire_user_code); }

}  // namespace tailrace::detail
