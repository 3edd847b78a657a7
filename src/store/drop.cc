#include "store/drop.h"

#include <algorithm>

#include "store/subset.h"

namespace tailrace::store {
namespace {

/// Splits the chunk if need be, and returns the part that lies in `times`, or null.
Result<ChunkPtr> isolate(Editor& editor, const ChunkPtr& chunk, const std::string& timeline,
                         TimeRange times) {
  // Every row has a log time.
  if (timeline == log_time_timeline && times.contains(chunk->bounds(timeline))) return chunk;
  TR_ASSIGN(const auto order, chunk->order(timeline));
  const auto [begin, end] = order->within(times);
  if (begin == end) return nullptr;
  if (end - begin == order->chunk_rows()) return chunk;

  std::vector<uint32_t> inside;
  for (size_t place = begin; place < end; ++place) inside.push_back(order->row(place));
  std::ranges::sort(inside);
  const Portion outside{chunk, complement(inside, order->chunk_rows())};
  TR_ASSIGN(ChunkPtr part, make_subset(chunk, inside));
  // A subset of a live chunk would keep all of its memory.
  TR_ASSIGN(const ChunkPtr rest,
            chunk->is_live()
                ? chunk->info().channel->pack({&outside, 1}, Remnant{chunk->info().is_remnant})
                : make_subset(chunk, outside.rows.value()));
  editor.replace({{chunk}, {part, rest}});
  return part;
}

/// The rows may be some of those that were spared in place of collected ones.
Status weaken_gaps(Editor& editor, const Chunk& dropped) {
  std::vector<std::string> weakened;
  for (const auto& [name, timeline] : editor.content().topic(dropped.topic()).timelines) {
    const Gap& gap = timeline.gap;
    if (gap.times.empty() || !gap.bridged_from || dropped.bounds(name).min > *gap.bridged_from)
      continue;
    TR_ASSIGN(const auto order, dropped.order(name));
    if (order->count_until(*gap.bridged_from) > 0) weakened.push_back(name);
  }
  for (const std::string& name : weakened) editor.gap(dropped.topic(), name).bridged_from.reset();
  return {};
}

}  // namespace

Result<uint64_t> drop_range(Editor& editor, const std::string& topic, const std::string& timeline,
                            TimeRange times) {
  uint64_t rows = 0;
  for (const ChunkPtr& chunk :
       editor.content().topic(topic).on(timeline).chunks.overlapping(times)) {
    TR_ASSIGN(const ChunkPtr part, isolate(editor, chunk, timeline, times));
    if (!part) continue;
    TR_TRY(weaken_gaps(editor, *part));
    editor.remove(part, Reason::dropped);
    rows += part->info().row_count;
  }
  // What was collected would have been dropped too, so nothing is missing any more.
  const TimeRange lost = editor.content().topic(topic).on(timeline).gap.times;
  if (rows > 0 && timeline == log_time_timeline && !lost.empty() && times.contains(lost)) {
    editor.forget_gaps(topic);
  }
  return rows;
}

uint64_t drop_topic(Editor& editor, const std::string& topic) {
  const Topic& content = editor.content().topic(topic);
  uint64_t rows = content.statics.chunks().size();
  for (const ChunkPtr& chunk : content.chunks()) rows += chunk->info().row_count;
  editor.remove_topic(topic, Reason::dropped);
  return rows;
}

}  // namespace tailrace::store
