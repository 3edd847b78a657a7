#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <stop_token>
#include <string>

#include "source/sources.h"

namespace tailrace::engine {

inline constexpr size_t default_export_memory = size_t{1} << 30;

struct ExportOptions {
  std::string folder;
  std::set<std::string> topics;  ///< All if empty.
  // For the table definitions. If empty, each stays as the last export had it.
  std::string trino_location;
  std::string trino_schema;
  size_t memory_limit = default_export_memory;  ///< For the process. It sets the files' size.
  std::stop_token stop;
  /// Hears a line about what the user may have to act on.
  std::function<void(const std::string&)> on_notice = [](const std::string&) {};
};

/// What one export added.
struct ExportReport {
  uint64_t messages = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
};

/// Adds the messages that the folder lacks to its Parquet files, as docs/fleet.md describes. What
/// was added before an error stays, and the next export goes on from there.
Result<ExportReport> export_parquet(source::Sources& sources, const Problems& problems,
                                    const ExportOptions& options, Progress& progress);

}  // namespace tailrace::engine
