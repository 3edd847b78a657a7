#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "tailrace/status.h"

/// What becomes of open recordings when the process forks or exits.
namespace tailrace::detail {

class RecordingCore;

/// How many forks lie between the first process and this one.
extern constinit std::atomic<uint32_t> fork_depth;

/// Tells whether an object was made by this process, or came from its parent. Such a one has lost
/// its threads, and its locks may be held for ever.
class Birthplace {
 public:
  bool is_this_process() const { return depth_ == fork_depth.load(std::memory_order_relaxed); }

 private:
  const uint32_t depth_ = fork_depth;
};

Status inherited_recording_error();

/// Until forget_open(), keeps the recording alive, and closes it after the static destructors. A
/// forked child never closes or destroys it.
void remember_open(std::shared_ptr<RecordingCore> recording);
void forget_open(const RecordingCore& recording);

/// At exit, takes the user's sinks and callbacks from the open recordings before the statics that
/// exist now are destroyed, since they may refer to those.
void retire_user_code_at_exit();

}  // namespace tailrace::detail
