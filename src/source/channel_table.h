#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "mcap/profile.h"
#include "source/container.h"
#include "source/message_channel.h"

namespace tailrace::source {

/// What a channel id means in one file.
struct Binding {
  ChannelPtr channel;                   ///< Null for the side channel, which is no topic.
  std::optional<mcap::ChannelTag> tag;  ///< Nothing for another program's channel.

  std::string message_encoding;
  mcap::KeyValues metadata;
  const mcap::Schema* schema = nullptr;
  uint64_t source = 0;  ///< As mcap::Adoption::source; 0 if the file has no fingerprint.

  mcap::Role role() const { return tag ? tag->role : mcap::Role::temporal; }
  /// Null if its messages are another program's, adopted or not.
  const mcap::ChannelTag* own_tag() const { return tag && !tag->adopted ? &*tag : nullptr; }
};

/// One file's schemas and channels, by id. An id keeps its first meaning. Thread-safe.
class ChannelTable {
 public:
  /// Other programs' channels belong to the recording `foreign_recording`. Their messages have
  /// identities if there is a `fingerprint`, which must tell this file from all others.
  ChannelTable(std::shared_ptr<ChannelPool> pool, std::shared_ptr<Problems> problems,
               std::string foreign_recording, std::optional<uint64_t> fingerprint)
      : pool_(std::move(pool)),
        problems_(std::move(problems)),
        foreign_recording_(std::move(foreign_recording)),
        fingerprint_(fingerprint) {}

  void add(mcap::Schema schema);
  void add(const mcap::Channel& channel);
  void add(Declaration declaration);

  /// Where the definitions come from that are used and were never added. The two are called under
  /// the table's lock.
  struct Fallback {
    std::function<std::optional<mcap::Schema>(uint16_t id)> schema;
    std::function<mcap::Channel(uint16_t id)> channel;
  };
  void fall_back_on(Fallback fallback);

  /// Null if the id is unknown. Valid as long as the table.
  const Binding* find(uint16_t channel_id) const;
  /// As find(), but asks the fallback for an unknown one.
  const Binding* find_or_recover(uint16_t channel_id);
  /// By id, without the side channel.
  std::vector<const Binding*> topics() const;

 private:
  void add_locked(mcap::Schema schema);
  void add_locked(const mcap::Channel& channel);
  void note_retention(const Binding& binding);

  const std::shared_ptr<ChannelPool> pool_;
  const std::shared_ptr<Problems> problems_;
  const std::string foreign_recording_;
  const std::optional<uint64_t> fingerprint_;
  mutable std::mutex mutex_;
  Fallback fallback_;
  std::map<uint16_t, mcap::Schema> schemas_;
  std::map<uint16_t, Binding> bindings_;
  std::map<ChannelPtr, uint64_t> ros_latches_;  ///< Summed over the publishers.
};

}  // namespace tailrace::source
