#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <stop_token>
#include <string>

#include "base/file.h"

namespace tailrace::source {

/// Waits for files to change: with inotify and no CPU where that works, else by polling.
class FileWatcher {
 public:
  static constexpr std::chrono::milliseconds poll_interval{50};

  FileWatcher();

  // These fall back to polling if the path is missing, is on a file system that other machines
  // write to, or the system has no watch left.

  /// A file, or the files in a folder.
  void watch(const std::string& path);
  /// Only for the coming and going of the folder's files.
  void watch_names(const std::string& folder);

  bool is_polling() const { return is_polling_; }

  /// The paths are spelled as they were watched, with a file's name after its folder's.
  struct Changes {
    bool is_anything = true;       ///< Nothing more is known, so all may have changed.
    bool has_other_names = false;  ///< A file came, went or was renamed.
    std::set<std::string> created;
    std::set<std::string> written;
    std::set<std::string> closed;  ///< By a writer, after all that it wrote.
  };
  /// Returns once a watched path may have changed since the last call or one of `pipes` can be
  /// read, or on the timeout or `stop`.
  Changes wait(const std::stop_token& stop, std::span<const int> pipes,
               std::optional<std::chrono::milliseconds> timeout);

 private:
  void add(const std::string& path, uint32_t events);
  void read_notifications(Changes& changes);

  Descriptor notifications_;
  Descriptor interruption_;
  bool is_polling_;
  std::map<int, std::set<std::string>> paths_;  ///< By watch.
};

}  // namespace tailrace::source
