#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/problems.h"
#include "tailrace/sink.h"

namespace tailrace::engine {

struct RecordOptions {
  std::string address;
  std::string folder;
  FileOptions files;
  SinkOptions content;
  std::optional<std::vector<std::string>> latch;  ///< As ReaderOptions'.
  std::map<std::string, std::string> labels;
  bool ends_with_server = false;  ///< When it closes in order. Otherwise only `stop` ends it.
  std::stop_token stop;
  std::function<void(const std::string&)> on_notice;  ///< On any thread.
  std::function<Status()> on_start;                   ///< The first file is open.
};

struct RecordReport {
  uint64_t messages = 0;
  std::vector<Problem> problems;
};

/// Writes what a server sends to rotating files, each of which stands alone. `report` is filled in
/// also on an error.
Status record(const RecordOptions& options, RecordReport& report);

}  // namespace tailrace::engine
