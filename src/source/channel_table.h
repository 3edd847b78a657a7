#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "mcap/profile.h"
#include "source/message_channel.h"

namespace tailrace::source {

/// What a channel id means in one MCAP file.
struct Binding {
  ChannelPtr channel;                   ///< Null for the side channel, which is no topic.
  std::optional<mcap::ChannelTag> tag;  ///< Nothing for another program's channel.

  mcap::Role role() const { return tag ? tag->role : mcap::Role::temporal; }
};

/// One MCAP file's schemas and channels, by id. An id keeps its first meaning. Thread-safe.
class ChannelTable {
 public:
  /// Other programs' channels belong to the recording `foreign_recording`.
  ChannelTable(std::shared_ptr<ChannelPool> pool, std::shared_ptr<Problems> problems,
               std::string foreign_recording)
      : pool_(std::move(pool)),
        problems_(std::move(problems)),
        foreign_recording_(std::move(foreign_recording)) {}

  void add(mcap::Schema schema);
  void add(const mcap::Channel& channel);

  /// Null if the id is unknown. Valid as long as the table.
  const Binding* find(uint16_t channel_id) const;

 private:
  decode::Format format_of(const mcap::Channel& channel) const;

  const std::shared_ptr<ChannelPool> pool_;
  const std::shared_ptr<Problems> problems_;
  const std::string foreign_recording_;
  mutable std::mutex mutex_;
  std::map<uint16_t, mcap::Schema> schemas_;
  std::map<uint16_t, Binding> bindings_;
};

}  // namespace tailrace::source
