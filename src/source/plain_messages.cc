#include "source/plain_messages.h"

#include "source/ros/compression.h"

namespace tailrace::source {

bool PlainMessages::learn(uint16_t channel_id, const ChannelTable& channels) {
  const Binding* binding = channels.find(channel_id);
  if (binding == nullptr || !binding->channel) return false;
  if (channel_id >= channels_.size()) channels_.resize(channel_id + 1);
  channels_[channel_id] = {binding, binding->message_encoding == "cdr"};
  return true;
}

bool PlainMessages::add(Stretch stretch, const ChannelTable& channels) {
  Bytes last_body = last_body_;
  uint64_t last_arrival = last_arrival_;
  Time last_time =
      last_body.empty() ? min_time : static_cast<Time>(read_message(last_body).log_time);
  uint64_t arrival = stretch.arrival;
  mcap::RecordCursor cursor(stretch.records);
  for (mcap::Record record; cursor.next(record);) {
    if (record.opcode != mcap::Opcode::message || record.body.size() < message_header_size) {
      return false;
    }
    prefetch_after(record.body);
    const mcap::Message message = read_message(record.body);
    const uint16_t id = message.channel_id;
    if (id >= channels_.size() || channels_[id].binding == nullptr) [[unlikely]] {
      if (!learn(id, channels)) return false;
    }
    if (channels_[id].is_cdr && ros::is_compressed(message.data)) return false;
    const auto time = static_cast<Time>(message.log_time);
    if (time <= last_time && !last_body.empty() &&
        rank_of(message, arrival) < rank_of(read_message(last_body), last_arrival)) {
      return false;
    }
    last_body = record.body;
    last_time = time;
    last_arrival = arrival++;
  }
  if (!cursor.exhausted()) return false;
  if (!stretch.records.empty()) stretches_.push_back(stretch);
  last_body_ = last_body;
  last_arrival_ = last_arrival;
  return true;
}

std::pair<store::Row, const Binding*> PlainMessages::take_row() {
  auto& [records, arrival] = stretches_[next_];
  const Bytes body = first_body(records);
  const mcap::Message message = read_message(body);
  const auto [log_time, id] = rank_of(message, arrival);
  const store::Row row{
      id,        log_time,    static_cast<Time>(message.publish_time), message.sequence,
      arrival++, message.data};
  records = records.subspan(mcap::record_prefix_size + body.size());
  if (records.empty()) ++next_;
  return {row, channels_[message.channel_id].binding};
}

}  // namespace tailrace::source
