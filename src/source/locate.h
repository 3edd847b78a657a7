#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tailrace/status.h"

/// Finds the files that a SOURCE argument stands for.
namespace tailrace::source {

struct Locations {
  std::vector<std::string> files;    ///< Also pipes, and "-" for standard input.
  std::vector<std::string> folders;  ///< Those that were named, in which more files may appear.
  std::vector<std::string> awaited;  ///< Globs, and the paths that lead to nothing yet.
};

enum class Missing : uint8_t {
  fails,
  is_awaited,  ///< In a folder that exists. Anywhere else it is likelier to be a typo.
  is_ignored,  ///< It is awaited wherever it is.
};

/// Expands folders and globs. The files come once each, in natural order (part_9 before part_10).
Result<Locations> locate(const std::vector<std::string>& sources, Missing missing);

/// Where a source would appear.
std::string folder_of(const std::string& source);

/// A folder's files that look like recordings, in natural order.
Result<std::vector<std::string>> list_folder(const std::string& folder);

}  // namespace tailrace::source
