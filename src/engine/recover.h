#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "base/problems.h"
#include "base/progress.h"
#include "tailrace/compression.h"
#include "tailrace/status.h"

namespace tailrace::engine {

struct RecoverOptions {
  std::string input;  ///< One file, or "-".
  std::string output;
  Compression compression = Compression::zstd;
  std::stop_token stop;
};

struct RecoverReport {
  uint64_t messages = 0;
  uint64_t topics = 0;
  /// Of those that the input's index lists. Without an index, lost messages cannot be counted.
  uint64_t lost_messages = 0;
};

/// Writes all that can be read of a file to a finished and indexed one of the same profile. What
/// was skipped goes to `problems`. On an error, nothing on disk has changed.
Result<RecoverReport> recover(const RecoverOptions& options,
                              const std::shared_ptr<Problems>& problems, Progress& progress);

}  // namespace tailrace::engine
