#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mcap/profile.h"

namespace tailrace::mcap {

/// A writer's channel, as every file that holds it describes it.
struct ChannelSpec {
  uint32_t number = 0;  ///< From 1, and dense: it indexes a table.
  Role role = Role::temporal;
  std::string topic;
  std::string message_encoding;
  Schema schema;  ///< None if its encoding is empty.
  KeyValues metadata;
  Carry carry;
};

/// A message with all that the profile stores about it.
struct Row {
  const ChannelSpec* channel = nullptr;
  uint64_t sequence = 0;
  Time order = 0;
  Time log_time = 0;
  Time publish_time = 0;
  std::span<const TimelineValue> timelines;
  Bytes payload;
  const std::vector<std::string>* fields = nullptr;  ///< What a partial row writes.
  uint64_t key = 0;
  std::optional<Time> copied_at;  ///< Makes it a copy, with this log time for stock readers.
};

}  // namespace tailrace::mcap
