#include "engine/relay/chunk_feed.h"

#include "base/random_id.h"
#include "engine/message_lines.h"
#include "source/message_chunk.h"
#include "source/ros/qos.h"

namespace tailrace::engine {

ChunkFeed::ChunkFeed(RowRelay& relay) : relay_(relay), writer_(random_id()) {}

void ChunkFeed::note(const store::Update& update) {
  const std::string& id = update.recording.id;
  recordings_[id].id = id;
  store::take_in(recordings_[id], update.recording);
  for (const store::ChunkPtr& chunk : update.chunks) recording_ids_[chunk->info().channel] = id;
}

// Streams.

RowRelay::StreamId ChunkFeed::add(const Key& key, mcap::ChannelSpec spec) {
  const auto& channel = std::get<store::ChannelPtr>(key);
  RecordingInfo& recording = recordings_[recording_ids_[channel]];
  recording.id = recording_ids_[channel];
  const mcap::Stream own = std::get<mcap::Stream>(key);
  const bool is_foreign = own == mcap::Stream();
  spec.owner = {
      recording.id,
      is_foreign ? mcap::Stream{writer_, static_cast<uint32_t>(streams_.size() + 1)} : own};
  const RowRelay::StreamId id = streams_[key] = relay_.add(std::move(spec), recording);
  offered_.insert(channel);
  if (is_foreign) foreign_[id] = {};
  if (relay_.retains(id)) retaining_.insert(channel);
  return id;
}

RowRelay::StreamId ChunkFeed::stream_of(const source::Binding& binding) {
  const mcap::ChannelTag* const tag = binding.own_tag();
  mcap::KeyValues metadata = binding.metadata;
  mcap::erase_reserved_keys(metadata);
  const Key key{binding.channel, binding.role(),
                tag ? mcap::Stream{tag->writer, tag->number} : mcap::Stream(), metadata};
  if (const auto known = streams_.find(key); known != streams_.end()) return known->second;

  const std::string& topic = binding.channel->topic;
  const bool states_carry = binding.tag && binding.tag->carry != mcap::Carry();
  recording_ids_[binding.channel] = binding.channel->recording;
  return add(key, {0, binding.role(), topic, binding.message_encoding,
                   binding.schema ? *binding.schema : mcap::Schema(), metadata,
                   states_carry ? binding.tag->carry : source::ros::carry_of(topic, metadata)});
}

RowRelay::StreamId ChunkFeed::json_stream_of(const store::Chunk& chunk) {
  const mcap::Role role = chunk.is_static() ? mcap::Role::static_rows : mcap::Role::temporal;
  const Key key{chunk.info().channel, role, {}, {}};
  const auto known = streams_.find(key);
  return known != streams_.end() ? known->second : add(key, {0, role, chunk.topic(), "json"});
}

bool ChunkFeed::offer(const store::Chunk& chunk) {
  const auto* const messages = dynamic_cast<const source::MessageChunk*>(&chunk);
  if (messages == nullptr) return relay_.retains(json_stream_of(chunk));
  if (!offered_.contains(chunk.info().channel)) {
    for (const source::Binding* binding : messages->block().segment().channels->topics()) {
      stream_of(*binding);
    }
  }
  return messages->group().role != mcap::Role::temporal ||
         retaining_.contains(chunk.info().channel);
}

// Rows.

Status ChunkFeed::add_item(const store::Row& row, const Item& item, RankSorter& sorter) {
  mcap::Row whole = item.row;
  whole.sequence = row.sequence;
  whole.order = row.id.order;
  whole.log_time = std::max<Time>(row.log_time, 0);
  whole.publish_time = std::max<Time>(row.publish_time, 0);
  whole.fields = row.written;
  whole.key = row.key;
  packed_.clear();
  packed_.put(item.is_timely);
  live::encode_row(whole, item.stream, packed_);
  return sorter.add(row.rank(), packed_.bytes());
}

Status ChunkFeed::pack(const store::ChunkPtr& chunk, RankSorter& sorter) {
  const auto* const stored = dynamic_cast<const source::MessageChunk*>(chunk.get());
  if (stored == nullptr) return pack_as_json(chunk, sorter);
  // Kept, because the chunks of the block's other topics are about to load too.
  TR_ASSIGN(const source::StoredMessages messages, stored->load_stored(store::Keep::yes));
  std::map<const source::Binding*, RowRelay::StreamId> streams;
  std::vector<TimelineValue> timelines;
  for (const source::StoredMessage& message : messages.all) {
    const source::Binding& binding = message.binding;
    RowRelay::StreamId& stream = streams[&binding];
    if (stream == 0) stream = stream_of(binding);
    timelines.clear();
    message.for_each_user_time([&](const mcap::Run::Timeline& timeline, Time time) {
      timelines.push_back({timeline.name, timeline.kind, time});
    });
    const bool is_timely = !chunk->is_static() && !(binding.tag && binding.tag->copy);
    TR_TRY(add_item(message.row,
                    {stream, {.timelines = timelines, .payload = message.row.payload}, is_timely},
                    sorter));
  }
  return {};
}

Status ChunkFeed::pack_as_json(const store::ChunkPtr& chunk, RankSorter& sorter) {
  TR_ASSIGN(const MessageLines lines, MessageLines::open(chunk));
  TR_ASSIGN(const auto rows, chunk->load(store::Keep::yes));
  std::vector<std::pair<const TimelineBounds*, source::Times>> user_times;
  for (const TimelineBounds& timeline : chunk->info().timelines) {
    if (is_built_in_timeline(timeline.name)) continue;
    TR_ASSIGN(source::Times times, rows->times(timeline.name));
    user_times.emplace_back(&timeline, std::move(times));
  }
  const RowRelay::StreamId stream = json_stream_of(*chunk);
  for (size_t row = 0; row < lines.rows().size(); ++row) {
    std::vector<TimelineValue> timelines;
    for (const auto& [timeline, times] : user_times) {
      if (const auto& time = times[row])
        timelines.push_back({timeline->name, timeline->kind, *time});
    }
    std::string text;
    JsonWriter json(text);
    lines.write_fields(json, row);
    TR_TRY(
        add_item(lines.rows()[row],
                 {stream, {.timelines = timelines, .payload = to_bytes(text)}, !chunk->is_static()},
                 sorter));
  }
  return {};
}

Result<ChunkFeed::Item> ChunkFeed::unpack(Bytes packed) {
  TR_ASSIGN(const auto decoded, decoder_.decode(packed.subspan(sizeof(bool))));
  return Item{decoded.stream, decoded.row, load<bool>(packed.data())};
}

void ChunkFeed::start_over() {
  for (auto& [id, numbering] : foreign_) numbering = {};
  for (const auto& [id, recording] : recordings_) relay_.forget(id);
}

void ChunkFeed::pass(Item item) {
  if (const auto foreign = foreign_.find(item.stream); foreign != foreign_.end()) {
    Numbering& numbering = foreign->second;
    item.row.sequence = numbering.next_sequence++;
    // The last to come stays the newest when a recorder's clock steps back.
    item.row.order = numbering.last_order = std::max(numbering.last_order, item.row.order);
  }
  relay_.pass(item.stream, item.row);
}

}  // namespace tailrace::engine
