#include "source/live_sink.h"

#include <algorithm>

#include "store/store_set.h"

namespace tailrace::source {

LiveSink::LiveSink(const Context& context, Apply apply)
    : residency_(context.residency),
      most_pending_bytes_(std::min(residency_->budget().limit() / 32, size_t{16} << 20)),
      apply_(std::move(apply)),
      gatherer_(context) {}

LiveSink::Stream& LiveSink::stream_of(const ChannelInfo& channel) {
  const std::pair key(channel.writer, channel.id);
  if (const auto found = streams_.find(key); found != streams_.end()) return found->second;
  const Schema& schema = channel.schema;
  mcap::ChannelSpec spec{.topic = channel.topic,
                         .message_encoding = channel.encoding,
                         .schema = {0, schema.name, schema.encoding, schema.data},
                         .carry = {channel.latch, channel.is_video}};
  if (channel.is_static) spec.role = mcap::Role::static_rows;
  if (channel.topic == mcap::clears_topic) spec.role = mcap::Role::clears;
  return streams_.try_emplace(key, gatherer_.add_stream(spec, channel.recording, channel.writer))
      .first->second;
}

Status LiveSink::write(const Message& message) {
  const std::scoped_lock lock(mutex_);
  if (!apply_) return invalid_argument("the database is closed");
  Stream& stream = stream_of(*message.channel);
  // A channel's messages come in order, its retained ones first.
  if (message.sequence < stream.next_sequence) return {};
  stream.next_sequence = message.sequence + 1;

  written_.assign(message.fields.begin(), message.fields.end());
  gatherer_.add(stream.rows, {.sequence = message.sequence,
                              .order = message.order,
                              .log_time = message.time_ns,
                              .publish_time = message.publish_time_ns,
                              .timelines = message.timelines,
                              .payload = message.data,
                              .fields = written_.empty() ? nullptr : &written_,
                              .key = message.key});
  const size_t pending = gatherer_.bytes();
  // Ahead in steps, which spares most messages an atomic.
  if (pending > charge_.bytes()) charge_.set(pending + most_pending_bytes_ / 16);
  return pending < most_pending_bytes_ ? Status() : publish();
}

Status LiveSink::publish() {
  TR_TRY(store::StoreSet::check_may_change());  // Before the rows are taken, which then stay.
  charge_.set(0);
  Status outcome;
  for (auto& [id, update] : gatherer_.take()) {
    if (Status status = apply_(std::move(update)); !status.ok()) outcome = std::move(status);
  }
  return outcome;
}

Status LiveSink::flush() {
  const std::scoped_lock lock(mutex_);
  return publish();
}

Status LiveSink::disconnect() {
  const std::scoped_lock lock(mutex_);
  Status status = publish();
  apply_ = nullptr;
  return status;
}

}  // namespace tailrace::source
