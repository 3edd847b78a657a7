#include "store/compaction.h"

#include <algorithm>

namespace tailrace::store {
namespace {

/// How many other chunks a joined one may overlap, if none of its parts overlapped as many. A
/// search has to look at each chunk that holds its time.
constexpr int allowed_overlaps = 2;
/// Where chunks overlap this many already, joining them can do no more harm.
constexpr int most_counted = 64;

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
  /// Of the channel's chunks, other than `chunk` and the members. Other channels' run alongside in
  /// any case.
  int count_overlaps(const std::string& timeline, TimeRange times, const Chunk& chunk) const {
    int count = 0;
    topic_.on(timeline).chunks.visit_overlapping(times, [&](const auto& other) {
      if (other.value.get() != &chunk && other.value->info().channel == chunk.info().channel &&
          std::ranges::count(members_, other.value) == 0) {
        ++count;
      }
      return count < most_counted;
    });
    return count;
  }

  bool would_span_others(const TimelineBounds& next, const Chunk& chunk) const {
    const auto so_far = std::ranges::find(sum_.timelines, next.name, &TimelineBounds::name);
    if (so_far == sum_.timelines.end()) return false;
    TimeRange joined = so_far->range;
    joined.include(next.range);
    const auto count = [&](TimeRange times) { return count_overlaps(next.name, times, chunk); };
    const int overlaps = count(joined);
    return overlaps > allowed_overlaps && overlaps > count(so_far->range) &&
           overlaps > count(next.range);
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
