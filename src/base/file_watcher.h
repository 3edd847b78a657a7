#pragma once

#include <chrono>
#include <stop_token>
#include <string>

#include "base/file.h"

namespace tailrace {

/// Waits for files to change: with inotify and no CPU where that works, else by polling.
class FileWatcher {
 public:
  static constexpr std::chrono::milliseconds poll_interval{50};

  FileWatcher();

  /// Watches a file, or the files in a folder. Falls back to polling if the path is missing, is on
  /// a file system that other machines write to, or the system has no watch left.
  void watch(const std::string& path);

  bool polling() const { return polling_; }

  /// Returns once a watched path may have changed since the last call, or on `stop`.
  void wait(const std::stop_token& stop);

 private:
  Descriptor notifications_;
  Descriptor interruption_;
  bool polling_;
};

}  // namespace tailrace
