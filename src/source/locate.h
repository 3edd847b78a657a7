#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/file.h"

/// Finds and opens the files that a SOURCE argument stands for.
namespace tailrace::source {

struct Locations {
  std::vector<std::string> files;    ///< Also pipes, and "-" for standard input.
  std::vector<std::string> folders;  ///< Those that were named, in which more files may appear.
};

/// Expands folders and globs. The files come once each, in natural order (part_9 before part_10).
/// Fails on a source that does not exist.
Result<Locations> locate(const std::vector<std::string>& sources);

/// A folder's files that look like recordings, in natural order.
Result<std::vector<std::string>> list_folder(const std::string& folder);

struct Opened {
  std::shared_ptr<const InputFile> file;
  bool can_grow = true;
  Status damage;  ///< If decompression stopped early, why. The file holds what came before.
};

/// A pipe and a zstd-compressed file cannot be read at an offset, so they are copied to disk first.
Result<Opened> open_recording(const std::string& path);

}  // namespace tailrace::source
