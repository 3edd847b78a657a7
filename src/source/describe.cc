#include "source/describe.h"

#include <simdjson.h>

#include "source/message_chunk.h"

namespace tailrace::source {
namespace {

constexpr TimelineKind timestamp = TimelineKind::timestamp;

/// Calls `visit` with each timeline of the user's that a row is on, and its time there.
void for_each_user_time(const Group& group, size_t row, const auto& visit) {
  if (group.matches.empty() || group.matches[row].run == nullptr) return;
  const auto& [run, index] = group.matches[row];
  for (const auto& timeline : run->timelines) visit(timeline, timeline.times.at(index));
}

store::ChunkInfo measure(const Group::Key& key, const Group& group) {
  store::ChunkInfo info{key.channel, group.rows.size()};
  TimeRange publish_times;
  for (size_t row = 0; row < group.rows.size(); ++row) {
    publish_times.include(group.rows[row].publish_time);
    for_each_user_time(group, row, [&](const mcap::Run::Timeline& timeline, Time time) {
      widen(info.timelines, timeline.name, timeline.kind, {time, time});
    });
  }
  widen(info.timelines, log_time_timeline, timestamp,
        {group.rows.front().log_time, group.rows.back().log_time});
  widen(info.timelines, publish_time_timeline, timestamp, publish_times);
  return info;
}

std::optional<store::Clear> parse_clear(const Group& group, size_t index) {
  const store::Row& row = group.rows[index];
  simdjson::dom::parser parser;
  const auto json = parser.parse(to_text(row.payload).data(), row.payload.size());
  std::string_view topic;
  if (json["topic"].get(topic) != simdjson::SUCCESS) return std::nullopt;
  const auto flag = [&](const char* name) {
    bool value = false;
    return json[name].get(value) == simdjson::SUCCESS && value;
  };
  store::Clear clear{std::string(topic), flag("recursive"), row.id};
  if (flag("static")) return clear;
  clear.times.emplace(log_time_timeline, row.log_time);
  clear.times.emplace(publish_time_timeline, row.publish_time);
  for_each_user_time(group, index, [&](const mcap::Run::Timeline& timeline, Time time) {
    clear.times.emplace(timeline.name, time);
  });
  return clear;
}

void add_clears(const Group::Key& key, const Group& group, store::Update& update) {
  for (size_t row = 0; row < group.rows.size(); ++row) {
    if (auto clear = parse_clear(group, row)) {
      update.clears.push_back(std::move(*clear));
    } else {
      key.channel->report_bad_messages(1, "a clear names no topic");
    }
  }
}

void add_statics(const std::shared_ptr<const Block>& block, const Group::Key& key,
                 const Group& group, store::Update& update) {
  for (const store::Row& row : group.rows) {
    store::ChunkInfo::StaticRow description{row.id, row.log_time};
    if (row.written) description.written = *row.written;
    update.chunks.push_back(std::make_shared<MessageChunk>(
        store::ChunkInfo{key.channel, 1, {}, std::move(description)}, block, key));
  }
}

}  // namespace

void describe_unpacked(const std::shared_ptr<const Block>& block, const Unpacked& unpacked,
                       Updates& updates) {
  for (const auto& [key, group] : unpacked.groups) {
    store::Update& update = updates[key.channel->recording];
    if (key.role == mcap::Role::static_rows) {
      add_statics(block, key, group, update);
      continue;
    }
    if (key.role == mcap::Role::clears) add_clears(key, group, update);
    update.chunks.push_back(std::make_shared<MessageChunk>(measure(key, group), block, key));
  }
}

bool index_suffices(const ChannelTable& channels, std::span<const mcap::ChunkSummary> chunks,
                    const mcap::Span* span) {
  for (const mcap::ChunkSummary& chunk : chunks) {
    // Past this a time reads as negative, and the chunk's bounds say nothing.
    if (std::cmp_greater(chunk.message_end_time, max_time)) return false;
    for (const auto& [id, count] : chunk.counts) {
      const auto& tag = channels.find(id)->tag;
      if (!tag) continue;
      if (span == nullptr || tag->copy) return false;
      if (tag->role == mcap::Role::runs) continue;
      if (tag->role != mcap::Role::temporal || !span->bounds.contains(id)) return false;
    }
  }
  return true;
}

void describe_indexed(const std::shared_ptr<const Block>& block,
                      std::span<const mcap::ChunkSummary> chunks, const mcap::Span* span,
                      Updates& updates) {
  struct Tally {
    uint64_t count = 0;
    TimeRange log_times;
  };
  std::map<uint16_t, Tally> tallies;
  for (const mcap::ChunkSummary& chunk : chunks) {
    for (const auto& [id, count] : chunk.counts) {
      Tally& tally = tallies[id];
      tally.count += count;
      tally.log_times.include(
          {static_cast<Time>(chunk.message_start_time), static_cast<Time>(chunk.message_end_time)});
    }
  }

  std::map<ChannelPtr, store::ChunkInfo> infos;
  for (const auto& [id, tally] : tallies) {
    const Binding& binding = *block->segment().channels->find(id);
    if (!binding.channel) continue;
    store::ChunkInfo& info = infos[binding.channel];
    info.row_count += tally.count;
    if (!binding.tag) {
      widen(info.timelines, log_time_timeline, timestamp, tally.log_times);
      continue;
    }
    for (const TimelineBounds& bounds : span->bounds.at(id)) {
      widen(info.timelines, bounds.name, bounds.kind, bounds.range);
    }
  }
  for (auto& [channel, info] : infos) {
    info.channel = channel;
    updates[channel->recording].chunks.push_back(std::make_shared<MessageChunk>(
        std::move(info), block, Group::Key{channel, mcap::Role::temporal}));
  }
}

}  // namespace tailrace::source
