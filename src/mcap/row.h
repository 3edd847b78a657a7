#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mcap/identity.h"
#include "mcap/profile.h"

namespace tailrace::mcap {

/// Whose a channel is, in a file that holds the channels of several writers.
struct ChannelOwner {
  std::string recording;
  Stream stream;
  bool adopted = false;  ///< If so, each of its rows has an Adoption.
};

/// A writer's channel, as every file that holds it describes it.
struct ChannelSpec {
  uint32_t number = 0;  ///< From 1, and dense: it indexes a table.
  Role role = Role::temporal;
  std::string topic;
  std::string message_encoding;
  Schema schema;  ///< None if its encoding is empty.
  KeyValues metadata;
  Carry carry;
  std::optional<ChannelOwner> owner;  ///< By default the file's own writer, under `number`.

  ChannelOwner owner_or(const std::string& recording, uint64_t writer) const {
    return owner.value_or(ChannelOwner{recording, {writer, number}});
  }
};

/// The identity and the row id of another program's message, whose sequence number is its
/// publisher's and need not be unique.
struct Adoption {
  uint64_t source = 0;   ///< Stands for the file and the channel that it was first read from.
  uint64_t ordinal = 0;  ///< Its place among that channel's messages.
  uint64_t origin = 0;
  uint64_t position = 0;

  Identity identity() const { return {{source, 0}, ordinal}; }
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
  const Adoption* adoption = nullptr;
};

}  // namespace tailrace::mcap
