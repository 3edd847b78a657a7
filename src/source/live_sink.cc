#include "source/live_sink.h"

#include <algorithm>

#include "source/stored_message.h"
#include "store/store_set.h"

namespace tailrace::source {

LiveSink::LiveSink(const Context& context, Apply apply)
    : pool_(context),
      residency_(context.residency),
      most_pending_bytes_(std::min(residency_->budget().limit() / 32, size_t{16} << 20)),
      apply_(std::move(apply)) {}

LiveSink::Stream& LiveSink::stream_of(const ChannelInfo& channel) {
  const std::pair key(channel.writer, channel.id);
  if (const auto found = streams_.find(key); found != streams_.end()) return found->second;
  const Schema& schema = channel.schema;
  const ChannelPtr shared =
      pool_.find_or_add(channel.recording.id, channel.topic,
                        {channel.encoding, schema.name, schema.encoding, schema.data});
  pool_.take_new();  // A chunk brings its channel to the store.
  shared->note_retention(channel.latch, channel.is_video);
  return streams_.try_emplace(key, shared, channel.recording, channel.topic == mcap::clears_topic)
      .first->second;
}

store::Update& LiveSink::update_of(const Stream& stream) {
  return updates_.try_emplace(stream.recording.id, stream.recording).first->second;
}

void LiveSink::finish_chunk(Stream& stream, bool is_static) {
  ChunkBuilder full = std::exchange(stream.pending, ChunkBuilder(stream.channel));
  const size_t before = full.bytes();
  const store::ChunkPtr& chunk =
      update_of(stream).chunks.emplace_back(std::move(full).finish({is_static}));
  pending_bytes_ += store::excess(chunk->bytes(), before);
}

Status LiveSink::write(const Message& message) {
  const std::scoped_lock lock(mutex_);
  if (!apply_) return invalid_argument("the database is closed");
  const ChannelInfo& channel = *message.channel;
  Stream& stream = stream_of(channel);
  // A channel's messages come in order, its retained ones first.
  if (message.sequence < stream.next_sequence) return {};
  stream.next_sequence = message.sequence + 1;

  written_.assign(message.fields.begin(), message.fields.end());
  const store::Row row{.id = {message.order, channel.writer, message.sequence},
                       .log_time = message.time_ns,
                       .publish_time = message.publish_time_ns,
                       .sequence = message.sequence,
                       .payload = message.data,
                       .written = written_.empty() ? nullptr : &written_,
                       .key = message.key};
  if (stream.is_clears) {
    if (auto clear = read_clear(row, message.timelines))
      update_of(stream).clears.push_back(*std::move(clear));
  }
  if (stream.pending.empty()) waiting_.push_back(&stream);
  const size_t before = stream.pending.bytes();
  stream.pending.add(row, message.timelines);
  pending_bytes_ += stream.pending.bytes() - before;
  if (channel.is_static || stream.pending.is_full()) finish_chunk(stream, channel.is_static);
  // Ahead in steps, which spares most messages an atomic.
  if (pending_bytes_ > charge_.bytes()) charge_.set(pending_bytes_ + most_pending_bytes_ / 16);
  return pending_bytes_ < most_pending_bytes_ ? Status() : publish();
}

Status LiveSink::publish() {
  TR_TRY(store::StoreSet::check_may_change());  // Before the rows are taken, which then stay.
  for (Stream* stream : std::exchange(waiting_, {})) {
    if (!stream->pending.empty()) finish_chunk(*stream, /*is_static=*/false);
  }
  pending_bytes_ = 0;
  charge_.set(0);
  Status outcome;
  for (auto& [id, update] : std::exchange(updates_, {})) {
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
  streams_.clear();
  return status;
}

}  // namespace tailrace::source
