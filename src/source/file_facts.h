#pragma once

#include <optional>
#include <string>

#include "base/time.h"

namespace tailrace::source {

/// What a path leads to at one moment.
struct FileFacts {
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  Time modified = 0;

  /// Nothing if there is no such file.
  static std::optional<FileFacts> of(const std::string& path);

  bool is_same_file(const FileFacts& other) const {
    return device == other.device && inode == other.inode;
  }
  bool operator==(const FileFacts&) const = default;
};

}  // namespace tailrace::source
