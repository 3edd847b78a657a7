#include "engine/merge/input.h"

#include <algorithm>

#include "mcap/side_channel.h"

namespace tailrace::engine::merging {
namespace {

/// The same in every merge, and different for channels that differ.
uint64_t hash_description(const std::string& recording, const mcap::ChannelSpec& spec) {
  std::string text;
  const auto add = [&](const auto&... parts) { (append(text, parts.size(), ":", parts), ...); };
  add(recording, spec.topic, spec.message_encoding, spec.schema.name, spec.schema.encoding,
      spec.schema.data);
  for (const auto& [key, value] : spec.metadata) add(key, value);
  return mcap::stable_hash(text);
}

}  // namespace

Result<Input> Input::read(source::Sources& sources, const std::set<std::string>& topics,
                          const std::stop_token& stop) {
  Input input;
  const auto collect = [&](const store::Update& update) {
    RecordingInfo& recording = input.recordings_[update.recording.id];
    recording.id = update.recording.id;
    store::take_in(recording, update.recording);
    for (const store::ChunkPtr& chunk : update.chunks) {
      input.chunks_.push_back(std::dynamic_pointer_cast<const source::MessageChunk>(chunk));
    }
  };
  TR_TRY(sources.read(collect, stop));
  for (const source::FileReader* file : sources.files()) {
    const auto* messages = dynamic_cast<const source::MessageFile*>(file);
    if (!messages) return unsupported(file->status().path, ": a Rerun file cannot be merged");
    input.files_.push_back(messages);
  }
  for (const source::MessageFile* file : input.files_) {
    for (const auto& segment : file->segments()) {
      for (const source::Binding* binding : segment->channels->topics()) {
        // Writing our own tag in its place would lose what it says.
        const Status tag = mcap::read_tag(binding->metadata).status();
        const std::string& topic = binding->channel->topic;
        if (!tag.ok() && (topics.empty() || topics.contains(topic))) {
          return within(concat(segment->path, ": cannot merge ", topic), tag);
        }
        input.add(*binding);
      }
    }
  }
  TR_TRY(input.choose(topics));
  return input;
}

void Input::add(const source::Binding& binding) {
  const mcap::ChannelTag* tag = binding.own_tag();
  const source::Group::Key group{binding.channel, binding.role()};
  const mcap::Stream stream = tag ? mcap::Stream{tag->writer, tag->number} : mcap::Stream();
  mcap::KeyValues metadata = binding.metadata;
  mcap::erase_reserved_keys(metadata);

  const OutputChannel*& known = by_description_[{group, metadata, stream}];
  if (known == nullptr) {
    mcap::ChannelSpec spec{static_cast<uint32_t>(channels_.size() + 1),
                           binding.role(),
                           binding.channel->topic,
                           binding.message_encoding,
                           binding.schema ? *binding.schema : mcap::Schema(),
                           std::move(metadata),
                           binding.tag ? binding.tag->carry : mcap::Carry()};
    const std::string& recording = binding.channel->recording;
    spec.owner = {recording, tag ? stream : mcap::Stream{hash_description(recording, spec), 1},
                  tag == nullptr};
    known = &channels_.emplace_back(std::move(spec), binding.channel, tag == nullptr);
  }
  by_binding_[&binding] = known;
  by_group_[group].insert(known);
}

Status Input::choose(const std::set<std::string>& topics) {
  topics_ = topics;
  std::set<std::string> seen;
  std::set<std::string> wanted_recordings;
  for (OutputChannel& channel : channels_) {
    seen.insert(channel.spec.topic);
    channel.wanted = topics.empty() || topics.contains(channel.spec.topic);
    if (channel.wanted) wanted_recordings.insert(channel.topic->recording);
  }
  for (OutputChannel& channel : channels_) {
    channel.wanted |=
        channel.names_topics() && wanted_recordings.contains(channel.topic->recording);
  }
  if (!topics.empty()) {
    std::erase_if(recordings_,
                  [&](const auto& entry) { return !wanted_recordings.contains(entry.first); });
  }
  for (const std::string& topic : topics) {
    if (!seen.contains(topic)) return unknown_name("topic", topic, {seen.begin(), seen.end()});
  }
  return {};
}

std::vector<RecordingInfo> Input::recordings() const {
  std::vector<RecordingInfo> all;
  all.reserve(recordings_.size());
  for (const auto& [id, recording] : recordings_) all.push_back(recording);
  return all;
}

std::string Input::profile() const {
  for (const auto& ros : {std::pair{mcap::ros2_profile, "cdr"}, {mcap::ros1_profile, "ros1"}}) {
    const auto has_profile = [&](const auto* file) { return file->status().profile == ros.first; };
    const auto fits = [&](const OutputChannel& channel) {
      return !channel.wanted || channel.spec.message_encoding == ros.second;
    };
    if (std::ranges::any_of(files_, has_profile) && std::ranges::all_of(channels_, fits)) {
      return std::string(ros.first);
    }
  }
  return std::string(mcap::profile_name);
}

Result<source::StoredMessages> Input::load(const source::MessageChunk& chunk) const {
  // Kept, because the chunks of the block's other topics are about to load too.
  TR_ASSIGN(source::StoredMessages messages, chunk.load_stored(store::Keep::yes));
  const auto is_known = [this](const auto& each) { return by_binding_.contains(&each.binding); };
  if (std::ranges::all_of(messages.all, is_known)) return messages;
  return damaged(chunk.block().segment().path, ": the chunk at byte ", chunk.block().offset(),
                 " has a channel that the file's summary lacks");
}

bool Input::wants(const source::MessageChunk& chunk) const {
  return std::ranges::any_of(channels_of(chunk), &OutputChannel::wanted);
}

bool Input::wants(const source::StoredMessage& message) const {
  const OutputChannel& channel = channel_of(message);
  if (!channel.wanted) return false;
  if (topics_.empty() || !channel.names_topics() || topics_.contains(channel.spec.topic)) {
    return true;
  }
  // A report of drops reads as a flat clear of its topic.
  const std::optional<Clear> clear = message.as_clear();
  return clear &&
         std::ranges::any_of(topics_, [&](const std::string& name) { return clear->covers(name); });
}

}  // namespace tailrace::engine::merging
