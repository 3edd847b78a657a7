#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "mcap/row.h"
#include "tailrace/channel.h"

/// What a recording's Registry holds. Each is numbered from 1, and lasts as long as the recording.
namespace tailrace::detail {

class Intake;
struct Declaration;

struct Topic {
  const std::string name;
  const uint32_t number;
  const std::string recording;  ///< Empty unless a Relay passes it on.
  std::atomic<Declaration*> last_declared = nullptr;
  /// Whether its last message is kept for SinkOptions::replay_last.
  std::atomic<bool> keeps_last = false;
  std::atomic<uint64_t> unrecorded_drops = 0;
};

/// A declaration's messages of one schema, static or not. Files and sinks call it a channel.
struct Stream {
  const mcap::ChannelSpec spec;
  const Declaration& declaration;
  const bool is_keyed;  ///< By its type.
};

/// A message that has left its lane.
struct Arrival {
  const Stream& stream;
  mcap::Row row;
  Time lifetime = 0;
  bool has_own_time = false;
};

/// Says which stream the messages of one type go to.
struct Route {
  const MessageType* type;
  bool is_static;
  const Stream* stream;
  const Route* next;
};

/// What a Channel is: a topic and its options.
struct Declaration : Inlet {
  Declaration(Intake& owner, Topic& its_topic, ChannelOptions its_options, mcap::Role its_role)
      : intake(owner), topic(its_topic), options(std::move(its_options)), role(its_role) {}

  bool retains() const { return options.is_static || options.latch > 0 || options.video; }

  const Stream* find_stream(const MessageType* type, bool is_static) const {
    for (const Route* at = routes.load(std::memory_order_acquire); at != nullptr; at = at->next) {
      if (at->type == type && at->is_static == is_static) return at->stream;
    }
    return nullptr;
  }

  Intake& intake;
  Topic& topic;
  const ChannelOptions options;
  const mcap::Role role;  ///< Of its messages that are not static.
  std::atomic<const Route*> routes = nullptr;
};

struct Timeline {
  std::string name;
  TimelineKind kind;
  uint32_t number;
};

/// What a clear's message says, in a form that fits a frame's key.
struct ClearTarget {
  uint32_t topic;
  uint16_t recursive;
  uint16_t is_static;
};

}  // namespace tailrace::detail
