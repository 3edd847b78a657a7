#include "source/run_table.h"

#include <utility>

namespace tailrace::source {

void RunTable::add(uint64_t writer, mcap::Run run) {
  // A run comes twice where a stock tool merged overlapping files, and then so do its rows.
  Entry& entry =
      entries_[{writer, run.channel, run.copy, static_cast<uint32_t>(run.first_sequence)}];
  entry.rows_to_come += run.count;
  if (!entry.run) entry.run = std::make_shared<const mcap::Run>(std::move(run));
}

RunTable::Match RunTable::match(const mcap::ChannelTag& tag, uint32_t sequence) {
  auto found = entries_.upper_bound({tag.writer, tag.number, tag.copy, sequence});
  if (found == entries_.begin()) return {};
  auto& [key, entry] = *--found;
  const uint32_t first = std::get<3>(key);
  if (key != Key{tag.writer, tag.number, tag.copy, first} || sequence - first >= entry.run->count) {
    return {};
  }
  --entry.rows_to_come;
  entry.matched = true;
  return {entry.run.get(), sequence - first};
}

RunTable::BlockRuns RunTable::end_block() {
  BlockRuns block;
  for (auto& [key, entry] : entries_) {
    if (std::exchange(entry.matched, false)) {
      block.matched.push_back(entry.run);
      if (entry.inherited) block.inherited.entries_.emplace(key, entry);
    }
    entry.inherited = true;
  }
  std::erase_if(entries_, [](const auto& item) { return item.second.rows_to_come <= 0; });
  return block;
}

}  // namespace tailrace::source
