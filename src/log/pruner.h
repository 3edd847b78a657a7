#pragma once

#include <deque>
#include <filesystem>

#include "tailrace/sink.h"

namespace tailrace::detail {

/// Deletes the oldest closed files, so that they and one open file stay within the caps.
class Pruner {
 public:
  Pruner(const FileOptions& options, uint64_t open_file_bytes);

  bool has_caps() const { return has_caps_; }
  /// `is_whole` unless closing it failed.
  void add(const std::filesystem::path& closed_file, bool is_whole = true);
  bool is_over_caps() const { return files_.size() > max_files_ || bytes_ > max_bytes_; }

  /// Whether the open file could stand in for the others after a loss of power. If not, the newest
  /// whole one stays, or else the oldest.
  enum class OpenFile : bool { unsafe, safe };
  Status prune(OpenFile open_file);

 private:
  struct File {
    std::filesystem::path path;
    uint64_t size;
  };

  bool has_caps_;
  size_t max_files_;
  uint64_t max_bytes_;
  uint64_t open_file_bytes_;
  std::deque<File> files_;
  uint64_t bytes_ = 0;
  std::filesystem::path newest_whole_;
};

}  // namespace tailrace::detail
