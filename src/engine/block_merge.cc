#include "engine/block_merge.h"

#include <algorithm>
#include <mutex>

#include "engine/read_ahead.h"
#include "engine/time_merge.h"

namespace tailrace::engine {
namespace {

using source::Group;
using source::Unpacked;

constexpr size_t most_held_bytes = size_t{24} << 20;
/// A block may have the memory of a spare, which its size does not show.
constexpr size_t largest_spare_bytes = size_t{4} << 20;
constexpr size_t least_counted_bytes = largest_spare_bytes / 4;
constexpr size_t sorter_bytes = size_t{16} << 20;

/// The memory of blocks that are done with. The allocator would give it back to the system, and
/// faulting it in again costs as much as decompressing.
class Spares {
 public:
  Unpacked take() {
    const std::scoped_lock lock(mutex_);
    if (blocks_.empty()) return {};
    Unpacked spare = std::move(blocks_.back());
    blocks_.pop_back();
    bytes_ -= spare.bytes();
    return spare;
  }

  void give(Unpacked block) {
    const std::scoped_lock lock(mutex_);
    if (block.bytes() > largest_spare_bytes) return;
    if (bytes_ + block.bytes() > ReadAhead<Unpacked>::budget_bytes) return;
    bytes_ += block.bytes();
    blocks_.push_back(std::move(block));
  }

 private:
  std::mutex mutex_;
  std::vector<Unpacked> blocks_;
  size_t bytes_ = 0;
};

struct Loaded {
  Result<Unpacked> block;

  size_t bytes() const { return block.ok() ? block->bytes() : 0; }
};

/// The rows of a block that have not been taken, of which there is at least one.
struct Cursor {
  Unpacked block;
  size_t next = 0;

  const Group& group() const { return block.groups.begin()->second; }
  store::Rank rank() const { return group().rows[next].rank(); }
};

/// Stands before a payload in the sorter.
struct Spilled {
  store::Row row;
  Group::Place place;
};

class Merger {
 public:
  Merger(const TakeRows& take, Spares& spares) : take_(take), spares_(spares) {}

  void add(Unpacked block) {
    if (block.groups.empty()) return;
    held_bytes_ += std::max(block.bytes(), least_counted_bytes);
    cursors_.push_back(std::make_unique<Cursor>(std::move(block)));
    std::ranges::push_heap(cursors_, std::greater(), &Cursor::rank);
  }

  /// Takes the rows whose time is before `time`, or all of them.
  Status take_before(std::optional<Time> time) {
    // The least id, so that no row of that time ranks below it.
    std::optional<store::Rank> end;
    if (time) end = store::Rank{*time, {min_time, 0, 0}};
    for (;;) {
      TR_ASSIGN(const std::optional<store::Rank> spilled, sorter_.first_rank());
      const bool from_block = !cursors_.empty() && (!spilled || cursors_[0]->rank() < *spilled);
      const std::optional<store::Rank> first = from_block ? cursors_[0]->rank() : spilled;
      if (!first || (end && *first >= *end)) break;
      TR_TRY(from_block ? take_from_block(least(end, spilled))
                        : sorter_.take_first(std::bind_front(&Merger::take_spilled, this)));
    }
    return held_bytes_ > most_held_bytes ? spill() : Status();
  }

 private:
  static std::optional<store::Rank> least(const std::optional<store::Rank>& a,
                                          const std::optional<store::Rank>& b) {
    return a && (!b || *a < *b) ? a : b;
  }

  /// Takes the first row, and those that follow it in its block and rank below all others.
  Status take_from_block(std::optional<store::Rank> end) {
    std::ranges::pop_heap(cursors_, std::greater(), &Cursor::rank);
    Cursor& cursor = *cursors_.back();
    if (cursors_.size() > 1) end = least(end, cursors_[0]->rank());
    const auto rows = std::span(cursor.group().rows).subspan(cursor.next);
    size_t count = rows.size();
    if (end && rows.back().rank() >= *end) {
      // Where blocks interleave, the stretches are too short for a search to pay.
      count = 1;
      while (count < rows.size() && rows[count].rank() < *end) ++count;
    }
    TR_TRY(take_(rows.first(count), std::span(cursor.group().places).subspan(cursor.next, count)));
    cursor.next += count;
    if (count < rows.size()) {
      std::ranges::push_heap(cursors_, std::greater(), &Cursor::rank);
    } else {
      held_bytes_ -= std::max(cursor.block.bytes(), least_counted_bytes);
      spares_.give(std::move(cursor.block));
      cursors_.pop_back();
    }
    return {};
  }

  Status take_spilled(Bytes item) const {
    auto [row, place] = load<Spilled>(item.data());
    row.payload = item.subspan(sizeof(Spilled));
    row.written = nullptr;
    return take_({&row, 1}, {&place, 1});
  }

  Status spill() {
    Buffer item;
    for (; !cursors_.empty(); cursors_.pop_back()) {
      const Group& group = cursors_.back()->group();
      for (size_t i = cursors_.back()->next; i < group.rows.size(); ++i) {
        item.clear();
        item.put(Spilled{group.rows[i], group.places[i]});
        item.append(group.rows[i].payload);
        TR_TRY(sorter_.add(group.rows[i].rank(), item.bytes()));
      }
    }
    held_bytes_ = 0;
    return {};
  }

  const TakeRows& take_;
  Spares& spares_;
  std::vector<std::unique_ptr<Cursor>> cursors_;  ///< A heap.
  size_t held_bytes_ = 0;
  RankSorter sorter_{sorter_bytes};
};

}  // namespace

Status merge_blocks(std::vector<store::ChunkPtr> chunks, const TakeRows& take) {
  // They stay to the end, since a spilled row points to its file's channel table.
  const std::vector<store::ChunkPtr> firsts = first_of_each_block(chunks);
  chunks = {};
  Spares spares;
  ReadAhead<Loaded> ahead(firsts.size(), [&](size_t index) {
    const auto& chunk = static_cast<const source::MessageChunk&>(*firsts[index]);
    return Loaded{chunk.block().load_as_one_group(spares.take())};
  });
  Merger merger(take, spares);
  for (const store::ChunkPtr& chunk : firsts) {
    TR_TRY(merger.take_before(log_times_of(*chunk).min));
    TR_ASSIGN(Unpacked block, ahead.next().block);
    merger.add(std::move(block));
  }
  return merger.take_before(std::nullopt);
}

}  // namespace tailrace::engine
