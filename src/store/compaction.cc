#include "store/compaction.h"

#include <algorithm>

namespace tailrace::store {
namespace {

/// How many chunks a joined one may overlap that none of its parts did. A search there has to look
/// at each of them.
constexpr int allowed_new_overlaps = 2;

/// Chunks of one channel that are to become one.
class Group {
 public:
  explicit Group(const Topic& topic) : topic_(topic) {}

  const std::vector<ChunkPtr>& members() const { return members_; }

  bool has_room_for(const Chunk& chunk) const {
    if (members_.empty()) return true;
    if (sum_.row_count + chunk.info().row_count > full_chunk_rows ||
        bytes_ + chunk.unpacked_bytes() > full_chunk_bytes) {
      return false;
    }
    return std::ranges::none_of(chunk.info().timelines, [&](const TimelineBounds& bounds) {
      return would_span_others(bounds, chunk);
    });
  }

  void add(const ChunkPtr& chunk) {
    members_.push_back(chunk);
    sum_.include(chunk->info());
    bytes_ += chunk->unpacked_bytes();
  }

  /// Leaves out a first member that is most of the group, or else each few rows that a slow topic
  /// adds would have all its earlier ones copied again.
  void spare_large_start() {
    while (members_.size() > 1 &&
           members_.front()->info().row_count > sum_.row_count / 5 * 4 + 64) {
      sum_.row_count -= members_.front()->info().row_count;
      members_.erase(members_.begin());
    }
  }

 private:
  bool would_span_others(const TimelineBounds& next, const Chunk& chunk) const {
    const auto so_far = std::ranges::find(sum_.timelines, next.name, &TimelineBounds::name);
    if (so_far == sum_.timelines.end()) return false;
    const TimeRange between{std::min(so_far->range.max, next.range.max),
                            std::max(so_far->range.min, next.range.min)};
    int others = 0;
    topic_.on(next.name).chunks.visit_overlapping(between, [&](const auto& other) {
      // Other channels' chunks run alongside in any case, and are compacted in their own turn.
      const bool is_new = other.value->info().channel == chunk.info().channel &&
                          !other.bounds.overlaps(so_far->range) &&
                          !other.bounds.overlaps(next.range);
      if (is_new) others += is_worth_compacting(*other.value) ? 1 : allowed_new_overlaps + 1;
      return others <= allowed_new_overlaps;
    });
    return others > allowed_new_overlaps;
  }

  const Topic& topic_;
  std::vector<ChunkPtr> members_;
  ChunkInfo sum_;
  size_t bytes_ = 0;
};

std::vector<std::vector<ChunkPtr>> plan(const Topic& topic, const std::vector<ChunkPtr>& chunks) {
  std::vector<std::vector<ChunkPtr>> groups;
  for (auto next = chunks.begin(); next != chunks.end();) {
    Group group(topic);
    while (next != chunks.end() && group.has_room_for(**next)) group.add(*next++);
    // A group that could take no more is as large as it will get.
    if (next == chunks.end()) group.spare_large_start();
    if (group.members().size() > 1) groups.push_back(group.members());
  }
  return groups;
}

}  // namespace

bool is_worth_compacting(const Chunk& chunk) {
  return chunk.is_live() && !chunk.is_static() && !chunk.info().is_remnant &&
         chunk.info().row_count <= full_chunk_rows / 2 &&
         chunk.unpacked_bytes() <= full_chunk_bytes / 2;
}

Status compact(Editor& editor, std::vector<ChunkPtr> chunks) {
  std::erase_if(chunks, [&](const ChunkPtr& chunk) { return !editor.contains(chunk); });
  if (chunks.empty()) return {};
  std::ranges::sort(chunks, {}, [](const ChunkPtr& chunk) {
    return std::pair(chunk->bounds(log_time_timeline).min, chunk->arrival());
  });
  for (const std::vector<ChunkPtr>& group :
       plan(editor.content().topic(chunks.front()->topic()), chunks)) {
    const std::vector<Portion> portions(group.begin(), group.end());
    TR_ASSIGN(ChunkPtr joined, group.front()->info().channel->pack(portions, Remnant::no));
    editor.replace({group, {std::move(joined)}});
  }
  return {};
}

}  // namespace tailrace::store
