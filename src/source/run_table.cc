#include "source/run_table.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tailrace::source {

void RunTable::add(uint64_t writer, mcap::Run run) {
  const ChannelKey channel{run.writer.value_or(writer), run.channel, run.copy};
  if (run.adoptions) {
    adopted_[channel].push_back({std::make_shared<const mcap::Run>(std::move(run))});
    return;
  }
  // A run comes twice where a stock tool merged overlapping files, and then so do its rows.
  Entry& entry = entries_[{channel, static_cast<uint32_t>(run.first_sequence), run.count}];
  entry.rows_to_come += run.count;
  longest_run_ = std::max(longest_run_, run.count);
  if (!entry.run) entry.run = std::make_shared<const mcap::Run>(std::move(run));
}

RunTable::Match RunTable::match(const mcap::ChannelTag& tag, const mcap::Message& message) {
  const ChannelKey channel{tag.writer, tag.number, tag.copy};
  return tag.adopted ? match_by_stamp(channel, static_cast<Time>(message.log_time))
                     : match_by_sequence(channel, message.sequence);
}

RunTable::Match RunTable::match_by_sequence(const ChannelKey& channel, uint32_t sequence) {
  // Runs of overlapping files overlap too, so the nearest is not always the one.
  for (auto found = entries_.upper_bound({channel, sequence, UINT32_MAX});
       found != entries_.begin();) {
    auto& [key, entry] = *--found;
    const auto& [its_channel, first, count] = key;
    const uint32_t index = sequence - first;
    if (its_channel != channel || index >= longest_run_) break;
    if (index >= count) continue;
    --entry.rows_to_come;
    entry.met_last_row |= index + 1 == count;
    entry.matched = true;
    return {entry.run.get(), index};
  }
  return {};
}

std::optional<uint32_t> RunTable::Cursor::take(Time stamp) {
  const auto stamp_at = [this](uint32_t index) {
    return run->adoptions ? run->adoptions->stamps.at(index) : 0;
  };
  if (next < run->count && stamp_at(next) == stamp) return next++;
  // A stock tool has left out some of the rows, or they are another run's.
  const auto rest = std::views::iota(next, run->count);
  const auto found = std::ranges::lower_bound(rest, stamp, {}, stamp_at);
  next = found == rest.end() ? run->count : *found;
  if (next == run->count || stamp_at(next) != stamp) return std::nullopt;
  return next++;
}

RunTable::Match RunTable::match_by_stamp(const ChannelKey& channel, Time stamp) {
  const auto found = adopted_.find(channel);
  if (found == adopted_.end()) return {};
  std::list<Cursor>& cursors = found->second;
  Match match;
  for (auto cursor = cursors.begin(); cursor != cursors.end() && match.run == nullptr;) {
    if (const std::optional<uint32_t> index = cursor->take(stamp)) {
      match = {cursor->run.get(), *index};
    }
    if (cursor->next < cursor->run->count) {
      ++cursor;
    } else {
      used_up_.push_back(std::move(cursor->run));
      cursor = cursors.erase(cursor);
    }
  }
  if (cursors.empty()) adopted_.erase(found);
  return match;
}

RunTable::BlockRuns RunTable::end_block() {
  BlockRuns block{std::exchange(used_up_, {})};
  for (auto& [key, entry] : entries_) {
    if (std::exchange(entry.matched, false)) {
      block.matched.push_back(entry.run);
      if (entry.inherited) block.inherited.entries_.emplace(key, entry);
    }
    entry.inherited = true;
  }
  block.inherited.longest_run_ = longest_run_;
  std::erase_if(entries_, [](const auto& item) {
    return item.second.rows_to_come <= 0 && item.second.met_last_row;
  });

  for (const auto& [channel, cursors] : adopted_) {
    for (const Cursor& cursor : cursors) block.matched.push_back(cursor.run);
  }
  block.inherited.adopted_ = std::exchange(adopted_before_block_, adopted_);
  return block;
}

}  // namespace tailrace::source
