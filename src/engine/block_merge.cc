#include "engine/block_merge.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_set>

#include "engine/rank_sorter.h"
#include "engine/read_ahead.h"

namespace tailrace::engine {
namespace {

using source::Group;
using source::Unpacked;

constexpr size_t most_held_bytes = size_t{24} << 20;
/// A block may have the memory of a spare, which its size does not show.
constexpr size_t largest_spare_bytes = size_t{4} << 20;
constexpr size_t least_counted_bytes = largest_spare_bytes / 4;
constexpr size_t sorter_bytes = size_t{16} << 20;

using Thread = std::thread::id;

struct Loaded {
  Unpacked block;
  Thread loader;
};

/// The memory of blocks that are done with. The allocator would give it back to the system, and
/// faulting it in again costs as much as decompressing. Each goes back to the thread that filled
/// it, whose core may still have it cached.
class Spares {
 public:
  /// On any thread.
  Result<Loaded> load(const source::Block& block) {
    const Thread self = std::this_thread::get_id();
    std::unique_lock lock(mutex_);
    Own& own = threads_[self];
    Unpacked spare;
    if (!own.blocks.empty()) {
      spare = std::move(own.blocks.back());
      own.blocks.pop_back();
      bytes_ -= spare.bytes();
    }
    lock.unlock();

    if (spare.buffers.empty()) spare.buffers.push_back(roomy_buffer());
    if (self != reader_) claim(spare);
    spare.input = std::move(own.input);
    // Uncompressed records stay with their block, as its last buffer.
    if (spare.input.empty()) {
      spare.input = spare.buffers.size() > 1 ? std::move(spare.buffers.back()) : roomy_buffer();
    }
    TR_ASSIGN(Unpacked unpacked, block.load_as_one_group(std::move(spare)));
    if (Buffer input = std::move(unpacked.input); input.size() <= largest_spare_bytes) {
      own.input = std::move(input);
    }
    return Loaded{std::move(unpacked), self};
  }

  void give(Loaded loaded) {
    const size_t bytes = loaded.block.bytes();
    const std::scoped_lock lock(mutex_);
    if (bytes > largest_spare_bytes || bytes_ + bytes > ReadAhead<Loaded>::budget_bytes) return;
    bytes_ += bytes;
    threads_[loaded.loader].blocks.push_back(std::move(loaded.block));
  }

 private:
  struct Own {
    std::vector<Unpacked> blocks;
    Buffer input;  ///< Only its thread uses it.
  };

  /// Blocks differ a little in size, and a buffer that grows has to be faulted in anew.
  static Buffer roomy_buffer() {
    Buffer buffer;
    buffer.extend(2 * source::Block::target_size);
    buffer.clear();
    return buffer;
  }

  /// The reader's core has copies of these cache lines. One sweep takes them all back at little
  /// cost, where a decompressor would wait for each in turn, and take half as long again.
  static void claim(Unpacked& spare) {
    const auto sweep = [](auto items) {
      if (!items.empty()) std::memset(static_cast<void*>(items.data()), 0, items.size_bytes());
    };
    sweep(std::span(spare.buffers[0].data(), spare.buffers[0].size()));
    for (auto& [key, group] : spare.groups) {
      sweep(std::span(group.rows));
      sweep(std::span(group.places));
    }
  }

  const Thread reader_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::map<Thread, Own> threads_;
  size_t bytes_ = 0;
};

/// Stands before a payload in the sorter.
struct Spilled {
  store::Row row;
  const source::Binding* binding = nullptr;
};

/// The messages of a block that have not been taken, as rows or plain.
class Cursor {
 public:
  explicit Cursor(Loaded loaded)
      : loaded_(std::move(loaded)),
        plain_(loaded_.block.plain),
        group_(loaded_.block.groups.empty() ? nullptr : &loaded_.block.groups.begin()->second) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;

  bool empty() const { return group_ ? next_ == group_->rows.size() : plain_.empty(); }
  store::Rank rank() const { return group_ ? group_->rows[next_].rank() : plain_.rank(); }
  size_t bytes() const { return std::max(loaded_.block.bytes(), least_counted_bytes); }
  Loaded release() { return std::move(loaded_); }

  /// Shows those that rank below `end`, or all. Returns whether the presenter wants more.
  bool show_before(const std::optional<store::Rank>& end, Presenter& presenter) {
    if (group_ == nullptr) {
      return plain_.take_before(end, [&](const source::Binding& binding, const auto& message) {
        return presenter.show(binding, message, message.data);
      });
    }
    for (const store::Row& row : std::span(group_->rows).subspan(next_)) {
      if (end && row.log_time >= end->time && row.rank() >= *end) break;
      if (!presenter.show(*group_->places[next_++].binding, row, row.payload)) return false;
    }
    return true;
  }

  Spilled take() {
    if (group_ == nullptr) return std::make_from_tuple<Spilled>(plain_.take_row());
    const size_t row = next_++;
    return {group_->rows[row], group_->places[row].binding};
  }

 private:
  Loaded loaded_;
  source::PlainMessages& plain_;
  const Group* group_;
  size_t next_ = 0;
};

Status unless_enough(bool wants_more) {
  return wants_more ? Status() : cancelled("the visitor has enough");
}

class Merger {
 public:
  Merger(Presenter& presenter, Spares& spares) : presenter_(presenter), spares_(spares) {}

  void add(Loaded loaded) {
    auto cursor = std::make_unique<Cursor>(std::move(loaded));
    if (cursor->empty()) return;
    held_bytes_ += cursor->bytes();
    cursors_.push_back(std::move(cursor));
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
    // The first row is the least of all, even where another of the same rank is next.
    if (end && cursor.rank() >= *end) {
      const auto [row, binding] = cursor.take();
      TR_TRY(unless_enough(presenter_.show(*binding, row, row.payload)));
    } else {
      TR_TRY(unless_enough(cursor.show_before(end, presenter_)));
    }
    if (!cursor.empty()) {
      std::ranges::push_heap(cursors_, std::greater(), &Cursor::rank);
    } else {
      held_bytes_ -= cursor.bytes();
      spares_.give(cursor.release());
      cursors_.pop_back();
    }
    return {};
  }

  Status take_spilled(Bytes item) const {
    const auto [row, binding] = load<Spilled>(item.data());
    return unless_enough(presenter_.show(*binding, row, item.subspan(sizeof(Spilled))));
  }

  Status spill() {
    Buffer item;
    for (; !cursors_.empty(); cursors_.pop_back()) {
      for (Cursor& cursor = *cursors_.back(); !cursor.empty();) {
        const Spilled spilled = cursor.take();
        item.clear();
        item.put(spilled);
        item.append(spilled.row.payload);
        TR_TRY(sorter_.add(spilled.row.rank(), item.bytes()));
      }
    }
    held_bytes_ = 0;
    return {};
  }

  Presenter& presenter_;
  Spares& spares_;
  std::vector<std::unique_ptr<Cursor>> cursors_;  ///< A heap.
  size_t held_bytes_ = 0;
  RankSorter sorter_{sorter_bytes};
};

}  // namespace

Status merge_blocks(std::vector<source::TimedBlock> blocks, Presenter& presenter) {
  // They stay to the end, since a spilled row points to its file's channel table.
  std::ranges::stable_sort(blocks, {}, &source::TimedBlock::start);
  std::unordered_set<const source::Block*> seen;
  std::erase_if(blocks, [&](const auto& each) { return !seen.insert(each.block.get()).second; });
  Spares spares;
  const auto size_of = [&](size_t index) { return blocks[index].block->loaded_size(); };
  const auto load_block = [&](size_t index) { return spares.load(*blocks[index].block); };
  ReadAhead<Result<Loaded>> ahead(blocks.size(), size_of, load_block);
  Merger merger(presenter, spares);
  for (const auto& [start, block] : blocks) {
    TR_TRY(merger.take_before(start));
    TR_ASSIGN(Loaded loaded, ahead.next());
    block->report_faults(loaded.block);
    merger.add(std::move(loaded));
  }
  return merger.take_before(std::nullopt);
}

}  // namespace tailrace::engine
