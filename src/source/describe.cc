#include "source/describe.h"

namespace tailrace::source {
namespace {

constexpr TimelineKind timestamp = TimelineKind::timestamp;

store::ChunkInfo measure(const Group::Key& key, const Group& group) {
  store::ChunkInfo info{key.channel, group.rows.size()};
  info.written = store::written_by(group.rows);
  TimeRange publish_times;
  for (size_t row = 0; row < group.rows.size(); ++row) {
    publish_times.include(group.rows[row].publish_time);
    group.message(row).for_each_user_time([&](const mcap::Run::Timeline& timeline, Time time) {
      widen(info.timelines, timeline.name, timeline.kind, {time, time});
    });
  }
  widen(info.timelines, log_time_timeline, timestamp,
        {group.rows.front().log_time, group.rows.back().log_time});
  widen(info.timelines, publish_time_timeline, timestamp, publish_times);
  return info;
}

void add_clears(const Group::Key& key, const Group& group, store::Update& update) {
  for (size_t row = 0; row < group.rows.size(); ++row) {
    if (auto clear = group.message(row).as_clear()) {
      update.clears.push_back(std::move(*clear));
    } else {
      key.channel->report_bad_messages(1, "a clear names no topic");
    }
  }
}

void add_statics(const std::shared_ptr<const Block>& block, const Group::Key& key,
                 const Group& group, store::Update& update) {
  for (const store::Row& row : group.rows) {
    update.chunks.push_back(
        std::make_shared<MessageChunk>(store::describe_static(key.channel, row), block, key.role));
  }
}

/// What the indexes say of one channel id's messages in a block.
struct Listed {
  const Binding* binding = nullptr;
  uint64_t count = 0;
  std::vector<TimelineBounds> bounds;
  mcap::IdentitySet identities;  ///< Empty if they have none.
};

std::optional<Listed> list(const Binding& binding, const mcap::ChunkGroup::ChannelCount& count,
                           const std::optional<mcap::Span>& span, uint64_t first_ordinal) {
  // Past this a time reads as negative, and the chunk's bounds say nothing.
  if (std::cmp_greater(count.end_time, max_time)) return std::nullopt;
  Listed listed{&binding, count.messages};
  if (binding.tag) {
    const uint16_t id = count.channel_id;
    if (!span || !span->bounds.contains(id) || !span->identities.contains(id)) return std::nullopt;
    listed.bounds = span->bounds.at(id);
    listed.identities = span->identities.at(id);
    return listed;
  }
  widen(listed.bounds, log_time_timeline, timestamp,
        {static_cast<Time>(count.start_time), static_cast<Time>(count.end_time)});
  if (binding.source != 0) {
    listed.identities.insert({{binding.source}, first_ordinal, first_ordinal + count.messages - 1});
  }
  return listed;
}

/// The chunk of each channel that has rows which are not `taken`. Nothing if one of those is
/// static or a clear, which the store must see.
std::optional<std::map<ChannelPtr, store::ChunkInfo>> sum_up(const std::vector<Listed>& listings,
                                                             const mcap::IdentitySet& taken) {
  std::map<ChannelPtr, store::ChunkInfo> infos;
  std::map<ChannelPtr, mcap::IdentitySet> identities;
  for (const Listed& listed : listings) {
    const uint64_t distinct = listed.identities.size();
    if (distinct > 0 && taken.intersect(listed.identities).size() == distinct) continue;
    if (listed.binding->role() != mcap::Role::temporal) return std::nullopt;
    store::ChunkInfo& info = infos[listed.binding->channel];
    info.channel = listed.binding->channel;
    if (distinct == 0) info.row_count += listed.count;
    identities[listed.binding->channel].insert(listed.identities);
    for (const TimelineBounds& bounds : listed.bounds) {
      widen(info.timelines, bounds.name, bounds.kind, bounds.range);
    }
  }
  for (const auto& [channel, held] : identities) {
    infos[channel].row_count += held.size() - taken.intersect(held).size();
  }
  return infos;
}

}  // namespace

std::vector<MessageChunkPtr> describe_unpacked(const std::shared_ptr<const Block>& block,
                                               const Unpacked& unpacked, Updates& updates) {
  std::vector<MessageChunkPtr> temporal;
  for (const auto& [key, group] : unpacked.groups) {
    store::Update& update = updates[key.channel->recording];
    if (key.role == mcap::Role::static_rows) {
      add_statics(block, key, group, update);
      continue;
    }
    if (key.role == mcap::Role::clears) add_clears(key, group, update);
    update.chunks.push_back(temporal.emplace_back(
        std::make_shared<MessageChunk>(measure(key, group), block, key.role)));
  }
  return temporal;
}

std::optional<mcap::Span> span_of(const mcap::ChunkGroup& group, mcap::SpanReader& spans) {
  const auto encoded = group.span ? spans.read(*group.span) : std::nullopt;
  return encoded ? encoded->decode() : std::nullopt;
}

bool describe_indexed(const std::shared_ptr<const Segment>& segment, const mcap::ChunkGroup& group,
                      const std::optional<mcap::Span>& span, const Ordinals& ordinals,
                      Ledger& ledger, Updates& updates) {
  std::vector<Listed> listings;
  Ordinals first_ordinals;
  mcap::IdentitySet identities;
  uint64_t identified = 0;
  for (const mcap::ChunkGroup::ChannelCount& count : group.counts) {
    const Binding* found = segment->channels->find(count.channel_id);
    if (found == nullptr) return false;
    const Binding& binding = *found;
    if (!binding.channel) {
      if (!span) return false;  // Its runs may describe a later block's rows.
      continue;
    }
    const uint64_t first_ordinal = next_ordinal(ordinals, count.channel_id);
    std::optional<Listed> listed = list(binding, count, span, first_ordinal);
    if (!listed) return false;
    first_ordinals[count.channel_id] = first_ordinal;
    identities.insert(listed->identities);
    if (!listed->identities.empty()) identified += count.messages;
    listings.push_back(std::move(*listed));
  }

  mcap::IdentitySet taken = ledger.taken(identities);
  auto infos = sum_up(listings, taken);
  if (!infos) return false;
  if (infos->empty()) return true;
  const auto block = std::make_shared<Block>(segment, group.offset, group.records_end);
  block->set_listed(std::move(first_ordinals), {std::move(taken), identified != identities.size()},
                    group.uncompressed_size);
  ledger.add_listed(identities, block);
  for (auto& [channel, info] : *infos) {
    updates[channel->recording].chunks.push_back(
        std::make_shared<MessageChunk>(std::move(info), block, mcap::Role::temporal));
  }
  return true;
}

}  // namespace tailrace::source
