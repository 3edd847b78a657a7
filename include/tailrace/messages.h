#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tailrace/database.h"

/// Reading recordings message by message, without decoding them. Link tailrace::engine.
namespace tailrace {

/// Whose a message is, and how to decode it. With no schema, the schema's parts are empty.
struct RawChannel : ChannelFormat {
  std::string recording;
  std::string schema_encoding;
  std::string schema_data;
};

/// Valid during the call that gets it. Its channel keeps its address until reading ends.
struct RawMessage {
  const RawChannel& channel;
  Time log_time = 0;
  Time publish_time = 0;
  uint64_t sequence = 0;
  bool is_static = false;
  std::span<const std::byte> payload;
};

// NOLINTBEGIN(readability-redundant-member-init): lets callers name only some under -Wextra.

struct ReadOptions {
  std::vector<std::string> topics{};  ///< By default, all.
  /// Log times, both ends included. They apply to static messages too.
  std::optional<Time> start{};
  std::optional<Time> end{};
  /// For what the sources do not say themselves, such as a table's time column. They cannot be
  /// followed, and the options that are about a database have no effect.
  OpenOptions open{};
};

// NOLINTEND(readability-redundant-member-init)

struct ReadReport {
  uint64_t messages = 0;
  /// What was wrong with the sources and did not stop the work, a line for each.
  std::vector<std::string> problems;
};

/// Calls `visit` with each message of the sources, by ascending log time, until it returns false.
/// The messages and their order are those of `tailrace cat`. Other threads read ahead and check the
/// CRCs, but `visit` runs on the caller's. Memory is bounded, however the sources overlap.
Result<ReadReport> read_messages(const std::vector<std::string>& sources,
                                 const std::function<bool(const RawMessage&)>& visit,
                                 const ReadOptions& options = {});

}  // namespace tailrace
