#pragma once

#include <set>
#include <stop_token>
#include <string>

#include "engine/moment.h"
#include "source/sources.h"
#include "tailrace/compression.h"

namespace tailrace::engine {

struct MergeOptions {
  /// A file; or a folder, if it is one already, ends with a slash, or is new and has no extension.
  std::string output;
  Moment start{min_time};  ///< On log_time, as is the end, which is included.
  Moment end{max_time};
  std::set<std::string> topics;  ///< All if empty.
  Compression compression = Compression::zstd;
  bool drop_repeats = false;  ///< See merging::find_repeats().
  std::stop_token stop;
};

struct MergeReport {
  uint64_t messages = 0;   ///< In the output.
  TimeRange source_times;  ///< Holds the log times of the wanted topics, clipped or not.
};

/// Writes the sources' messages to one MCAP file, in time order and bounded memory, as
/// docs/merging.md describes. On an error, the output is as it was, or else whole.
Result<MergeReport> merge(source::Sources& sources, const MergeOptions& options,
                          Progress& progress);

}  // namespace tailrace::engine
