#include "source/block_bundle.h"

#include <algorithm>

#include "base/utf8.h"
#include "source/describe.h"

namespace tailrace::source {
namespace {

/// Opening a file takes time for each bundle, and a narrow query for each block in one.
constexpr size_t most_groups = 128;
constexpr size_t least_groups = 8;

/// Adds up what the indexes say of plain groups, with no allocation for most of them.
class Tally {
 public:
  Tally(const ChannelTable& channels, mcap::SpanReader& spans, const Ordinals& ordinals)
      : channels_(channels), spans_(spans), ordinals_(ordinals) {}

  /// False, and adds nothing, if the group is not plain.
  bool add(const mcap::ChunkGroup& group) {
    entries_.clear();
    const auto span = group.span ? spans_.read(*group.span) : std::nullopt;
    if (group.span && (!span || !span->list(entries_))) return false;
    for (const auto& count : group.counts) {
      Sum& sum = sum_of(count.channel_id);
      sum.last_group = &group;
      sum.listed = {};
    }
    // An entry of a channel that has no messages here would be taken for one that has.
    for (const auto& entry : entries_.bounds) {
      if (!has_messages(group, entry.channel_id)) return false;
      Listed& listed = sums_[entry.channel_id].listed;
      listed.log_times |= entry.timeline == log_time_timeline;
      listed.publish_times |= entry.timeline == publish_time_timeline;
    }
    for (const auto& [channel_id, range] : entries_.identities) {
      if (!has_messages(group, channel_id)) return false;
      sums_[channel_id].listed.identities += range.last - range.first + 1;
    }
    const auto is_count_plain = [&](const auto& count) { return is_plain(group, count); };
    if (!std::ranges::all_of(group.counts, is_count_plain)) return false;

    for (const auto& count : group.counts) include(count);
    for (const auto& [channel_id, timeline, kind, range] : entries_.bounds) {
      if (Sum& sum = sums_[channel_id]; sum.binding->tag) widen(sum.bounds, timeline, kind, range);
    }
    for (const auto& [channel_id, range] : entries_.identities) {
      if (Sum& sum = sums_[channel_id]; sum.binding->tag) include(sum, range);
    }
    return true;
  }

  struct Total {
    std::map<ChannelPtr, store::ChunkInfo> infos;
    mcap::IdentitySet identities;
    Ordinals counts;
  };

  /// Nothing if the groups repeat an identity, or only some of a channel's bounds are known.
  std::optional<Total> finish() && {
    Total total;
    std::map<ChannelPtr, bool> is_tagged;
    uint64_t identified = 0;
    for (size_t id = 0; id < sums_.size(); ++id) {
      const Sum& sum = sums_[id];
      if (sum.messages == 0) continue;
      const auto channel_id = static_cast<uint16_t>(id);
      total.counts[channel_id] = sum.messages;
      const Binding& binding = *sum.binding;
      if (!binding.channel) continue;
      const bool tagged = binding.tag.has_value();
      if (is_tagged.try_emplace(binding.channel, tagged).first->second != tagged) return {};
      store::ChunkInfo& info = total.infos[binding.channel];
      info.channel = binding.channel;
      info.row_count += sum.messages;
      for (const auto& [name, kind, range] : sum.bounds) {
        widen(info.timelines, valid_utf8(name), kind, range);
      }
      for (const mcap::IdentityRange& range : sum.identities) total.identities.insert(range);
      if (!tagged && binding.source != 0) {
        const uint64_t first = next_ordinal(ordinals_, channel_id);
        total.identities.insert({{binding.source}, first, first + sum.messages - 1});
      }
      if (tagged || binding.source != 0) identified += sum.messages;
    }
    return total.identities.size() == identified ? std::optional(std::move(total)) : std::nullopt;
  }

 private:
  /// What our own index has for a channel id in the group that is being added.
  struct Listed {
    bool log_times = false;
    bool publish_times = false;
    uint64_t identities = 0;
  };

  /// Of one channel id.
  struct Sum {
    const Binding* binding = nullptr;
    const mcap::ChunkGroup* last_group = nullptr;
    uint64_t messages = 0;
    std::vector<TimelineBounds> bounds;
    std::vector<mcap::IdentityRange> identities;
    Listed listed;
  };

  Sum& sum_of(uint16_t channel_id) {
    if (channel_id >= sums_.size()) sums_.resize(channel_id + 1);
    Sum& sum = sums_[channel_id];
    if (sum.binding == nullptr) sum.binding = channels_.find(channel_id);
    return sum;
  }

  bool has_messages(const mcap::ChunkGroup& group, uint16_t channel_id) const {
    return channel_id < sums_.size() && sums_[channel_id].last_group == &group;
  }

  bool is_plain(const mcap::ChunkGroup& group, const mcap::ChunkGroup::ChannelCount& count) const {
    const Sum& sum = sums_[count.channel_id];
    if (sum.binding == nullptr) return false;
    const Binding& binding = *sum.binding;
    if (!binding.channel) return group.span.has_value();
    if (binding.role() != mcap::Role::temporal || std::cmp_greater(count.end_time, max_time)) {
      return false;
    }
    return !binding.tag || (!binding.tag->copy && sum.listed.log_times &&
                            sum.listed.publish_times && sum.listed.identities == count.messages);
  }

  void include(const mcap::ChunkGroup::ChannelCount& count) {
    Sum& sum = sums_[count.channel_id];
    sum.messages += count.messages;
    if (sum.binding->tag) return;
    widen(sum.bounds, log_time_timeline, TimelineKind::timestamp,
          {static_cast<Time>(count.start_time), static_cast<Time>(count.end_time)});
  }

  static void include(Sum& sum, const mcap::IdentityRange& range) {
    mcap::IdentityRange* last = sum.identities.empty() ? nullptr : &sum.identities.back();
    if (last && last->stream == range.stream && range.first > 0 && last->last == range.first - 1) {
      last->last = range.last;
    } else {
      sum.identities.push_back(range);
    }
  }

  const ChannelTable& channels_;
  mcap::SpanReader& spans_;
  const Ordinals& ordinals_;
  std::vector<Sum> sums_;  ///< By channel id.
  mcap::SpanEntries entries_;
};

}  // namespace

const BlockBundle::Content& BlockBundle::open() const {
  std::call_once(opened_, [this] {
    is_open_ = true;
    mcap::SpanReader spans(*segment_->file);
    Ordinals ordinals = first_ordinals_;
    Updates updates;
    for (const mcap::ChunkGroup& group : std::exchange(groups_, {})) {
      if (!describe_indexed(segment_, group, span_of(group, spans), ordinals, content_.ledger,
                            updates)) {
        read_group(group, ordinals, updates);
      }
      for (const auto& count : group.counts) ordinals[count.channel_id] += count.messages;
    }
    for (auto& [recording, update] : updates) {
      for (store::ChunkPtr& chunk : update.chunks) {
        content_.chunks[chunk->info().channel].push_back(std::move(chunk));
      }
    }
  });
  return content_;
}

void BlockBundle::read_group(const mcap::ChunkGroup& group, const Ordinals& ordinals,
                             Updates& updates) const {
  Result<Block::Content> content = segment_->read(group.offset, group.records_end);
  if (!content.ok()) {
    segment_->report_damage(
        concat("skipped the chunk at byte ", group.offset, ": ", content.status().message()));
    return;
  }
  const auto block = std::make_shared<Block>(segment_, group.offset, group.records_end);
  Scan scan{.ordinals = ordinals};
  const auto unpacked = block->scan(*std::move(content), scan, content_.ledger, store::Keep::no);
  describe_unpacked(block, *unpacked, updates);
}

void BlockBundle::list_blocks(const Wants& wants, std::vector<TimedBlock>& blocks) const {
  for (const mcap::ChunkGroup& group : groups_) {
    TimeRange wanted;
    for (const auto& count : group.counts) {
      const ChannelPtr& channel = segment_->channels->find(count.channel_id)->channel;
      const TimeRange times{static_cast<Time>(count.start_time), static_cast<Time>(count.end_time)};
      if (channel && wants(channel->topic, times)) wanted.include(times);
    }
    if (wanted.empty()) continue;
    auto block = std::make_shared<Block>(segment_, group.offset, group.records_end);
    block->set_listed({}, {}, group.uncompressed_size);
    blocks.push_back({wanted.min, std::move(block)});
  }
}

const std::vector<store::ChunkPtr>& ChannelBundle::open() const {
  static const std::vector<store::ChunkPtr> none;
  const auto& chunks = blocks_->open().chunks;
  const auto found = chunks.find(info().channel);
  return found == chunks.end() ? none : found->second;
}

Bundled bundle_groups(const std::shared_ptr<const Segment>& segment,
                      std::span<mcap::ChunkGroup> groups, mcap::SpanReader& spans,
                      Ordinals& ordinals, Ledger& ledger, Updates& updates) {
  Tally tally(*segment->channels, spans, ordinals);
  size_t count = 0;
  while (count < std::min(groups.size(), most_groups) && tally.add(groups[count])) ++count;
  if (count < least_groups) return {std::max<size_t>(count, 1)};
  std::optional<Tally::Total> total = std::move(tally).finish();
  if (!total || ledger.may_hold_any(total->identities)) return {count};

  const auto first = std::make_move_iterator(groups.begin());
  const auto bundle = std::make_shared<const BlockBundle>(
      segment, std::vector(first, first + static_cast<ptrdiff_t>(count)), ordinals);
  ledger.add_bundled(total->identities, bundle);
  for (auto& [channel, info] : total->infos) {
    updates[channel->recording].chunks.push_back(
        std::make_shared<ChannelBundle>(std::move(info), *segment, bundle));
  }
  for (const auto& [channel_id, messages] : total->counts) ordinals[channel_id] += messages;
  return {count, true};
}

}  // namespace tailrace::source
