#include "source/row_gatherer.h"

#include "source/stored_message.h"

namespace tailrace::source {

RowGatherer::Stream& RowGatherer::add_stream(const mcap::ChannelSpec& spec,
                                             const RecordingInfo& recording, uint64_t writer) {
  const mcap::Schema& schema = spec.schema;
  const ChannelPtr channel = pool_.find_or_add(
      recording.id, spec.topic, {spec.message_encoding, schema.name, schema.encoding, schema.data});
  pool_.take_new();  // A chunk brings its channel to the store.
  channel->note_retention(spec.carry.latch, spec.carry.video);
  return streams_.emplace_back(channel, recording, spec.role, writer);
}

store::Update& RowGatherer::update_of(const Stream& stream) {
  return updates_.try_emplace(stream.recording.id, stream.recording).first->second;
}

void RowGatherer::finish_chunk(Stream& stream) {
  ChunkBuilder full = std::exchange(stream.pending, ChunkBuilder(stream.channel));
  const size_t before = full.bytes();
  const store::ChunkPtr& chunk = update_of(stream).chunks.emplace_back(
      std::move(full).finish({stream.role == mcap::Role::static_rows}));
  bytes_ += store::excess(chunk->bytes(), before);
}

void RowGatherer::add(Stream& stream, const mcap::Row& row) {
  const store::Row stored{.id = {row.order, stream.writer, row.sequence},
                          .log_time = row.log_time,
                          .publish_time = row.publish_time,
                          .sequence = row.sequence,
                          .payload = row.payload,
                          .written = row.fields,
                          .key = row.key};
  if (stream.role == mcap::Role::clears) {
    if (auto clear = read_clear(stored, row.timelines)) {
      update_of(stream).clears.push_back(*std::move(clear));
    } else {
      stream.channel->report_bad_messages(1, "a clear names no topic");
    }
  }
  if (stream.pending.empty()) waiting_.push_back(&stream);
  const size_t before = stream.pending.bytes();
  stream.pending.add(stored, row.timelines);
  bytes_ += stream.pending.bytes() - before;
  if (stream.role == mcap::Role::static_rows || stream.pending.is_full()) finish_chunk(stream);
}

std::map<std::string, store::Update> RowGatherer::take() {
  for (Stream* stream : std::exchange(waiting_, {})) {
    if (!stream->pending.empty()) finish_chunk(*stream);
  }
  bytes_ = 0;
  return std::exchange(updates_, {});
}

}  // namespace tailrace::source
