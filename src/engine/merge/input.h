#pragma once

#include <deque>
#include <map>
#include <set>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <vector>

#include "mcap/row.h"
#include "source/message_file.h"
#include "source/sources.h"

namespace tailrace::engine::merging {

using ChunkPtr = std::shared_ptr<const source::MessageChunk>;

/// A channel of the output, which stands for equal channels of any number of files.
struct OutputChannel {
  mcap::ChannelSpec spec;
  source::ChannelPtr topic;
  bool adopted = false;
  bool wanted = false;

  /// Whether it holds clears or drops, each of which is about some other topic.
  bool names_topics() const {
    return !adopted && (spec.role == mcap::Role::clears || spec.topic == mcap::drops_topic);
  }
};

/// What the sources hold, and which of it is wanted. Valid as long as they are.
class Input {
 public:
  /// Reads the sources' indexes. With no `topics`, all are wanted.
  static Result<Input> read(source::Sources& sources, const std::set<std::string>& topics,
                            const std::stop_token& stop);

  Input(Input&&) = default;  // A copy would point into the original.

  const std::vector<const source::MessageFile*>& files() const { return files_; }
  /// In the order of the files and their blocks.
  const std::vector<ChunkPtr>& chunks() const { return chunks_; }
  const std::deque<OutputChannel>& channels() const { return channels_; }
  /// Those that have a wanted channel.
  std::vector<RecordingInfo> recordings() const;
  /// A ROS profile if the wanted channels allow it, and otherwise ours.
  std::string profile() const;

  Result<source::StoredMessages> load(const source::MessageChunk& chunk) const;
  const OutputChannel& channel_of(const source::StoredMessage& message) const {
    return *by_binding_.at(&message.binding);
  }
  /// Those that the chunk's rows may be on.
  const std::set<const OutputChannel*>& channels_of(const source::MessageChunk& chunk) const {
    return by_group_.at(chunk.group());
  }
  bool wants(const source::MessageChunk& chunk) const;
  bool wants(const source::StoredMessage& message) const;

 private:
  Input() = default;

  void add(const source::Binding& binding);
  Status choose(const std::set<std::string>& topics);

  std::vector<const source::MessageFile*> files_;
  std::vector<ChunkPtr> chunks_;
  std::map<std::string, RecordingInfo> recordings_;
  std::set<std::string> topics_;

  std::deque<OutputChannel> channels_;
  /// By the topic with its format, the metadata but for ours, and the owner if that is an SDK.
  std::map<std::tuple<source::Group::Key, mcap::KeyValues, mcap::Stream>, const OutputChannel*>
      by_description_;
  std::unordered_map<const source::Binding*, const OutputChannel*> by_binding_;
  std::map<source::Group::Key, std::set<const OutputChannel*>> by_group_;
};

/// Each message has one, since the sources are not followed.
inline mcap::Identity identity_of(const source::StoredMessage& message) {
  return message.identity().value_or(mcap::Identity());
}

}  // namespace tailrace::engine::merging
