#include "live/catalog.h"

namespace tailrace::live {

Channel& Catalog::add(const mcap::ChannelSpec& spec, bool is_keyed) {
  const mcap::Schema& schema = spec.schema;
  Channel*& channel =
      by_format_[{spec.topic, spec.message_encoding, schema.name, schema.encoding, schema.data}];
  if (channel == nullptr) {
    channel = &channels_.emplace_back(Channel{static_cast<ChannelId>(channels_.size() + 1), &spec});
  }
  if (spec.number == 0) return *channel;
  channel->streams.push_back(&spec);
  if (spec.number >= streams_.size()) streams_.resize(spec.number + 1);
  const bool is_state = is_keyed || spec.role != mcap::Role::temporal;
  streams_[spec.number] = {channel, std::max(spec.carry.latch, is_state ? 1U : 0U)};
  return *channel;
}

Channel* Catalog::find(ChannelId id) {
  return id > 0 && id <= channels_.size() ? &channels_[id - 1] : nullptr;
}

Channel* Catalog::channel_of(const mcap::ChannelSpec& stream) {
  return stream.number < streams_.size() ? streams_[stream.number].channel : nullptr;
}

PacketPtr Catalog::pack(const mcap::Row& row, bool is_replayed) {
  const mcap::ChannelSpec& spec = *row.channel;
  head_.clear();
  encode_row_head(row, spec.number, head_);
  std::shared_ptr<Packet> packet = make_packet(head_.bytes(), row.payload);
  packet->log_time = row.log_time;
  packet->serial = ++last_serial_;
  packet->made_at = Clock::now();
  packet->stream = spec.number;
  packet->keep = streams_[spec.number].keep;
  // A clear makes up only for one that says the same.
  packet->key = spec.role == mcap::Role::clears ? mcap::stable_hash(to_text(row.payload)) : row.key;
  packet->fields = row.fields;
  packet->is_video = spec.carry.video;
  packet->is_replayed = is_replayed;
  return packet;
}

}  // namespace tailrace::live
