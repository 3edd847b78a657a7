#include "store/key_replay.h"

#include <algorithm>

#include "store/derived.h"
#include "store/learned_bounds.h"

namespace tailrace::store {
namespace {

/// The newest chunks are searched for a wipe before the older are listed, since many topics start
/// each message with one.
constexpr size_t chunks_searched_first = 2;

/// The finalizer of SplitMix64.
uint64_t mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

class Replayer {
 public:
  Replayer(const Topic::Timeline& line, const RowFilter& filter, Time at)
      : line_(line), filter_(filter), at_(at), history_name_("keys " + filter.spell()) {}

  Result<KeyReplay> run(Time floor) {
    TR_TRY(list_chunks(floor));
    TR_ASSIGN(const size_t first, go_back());
    TR_TRY(go_forward(first));
    KeyReplay replay{std::move(events_), {}, steps_.size() - first};
    replay.chunks.reserve(steps_.size());
    for (const Step& step : steps_) replay.chunks.push_back(step.chunk);
    return replay;
  }

 private:
  using HistoryPtr = std::shared_ptr<const KeyHistory>;

  struct Step {
    const Chunk* chunk;
    TimeRange bounds;
    Time reach = 0;            ///< The greatest end up to here.
    uint64_t fingerprint = 0;  ///< Of the chunks up to here.
  };

  Result<HistoryPtr> history_of(const Chunk& chunk) const {
    return Derived(chunk).get<KeyHistory>(history_name_,
                                          [&] { return KeyHistory::of(chunk, filter_); });
  }

  bool ages() const { return line_.kind != TimelineKind::sequence; }

  std::string checkpoint_name(const Step& step) const {
    return concat("state ", step.fingerprint, ages() ? " of aging " : " of ", history_name_);
  }

  Status list_chunk(const Chunk& chunk, TimeRange bounds, Time& floor) {
    if (bounds == TimeRange::all()) bounds = LearnedBounds::of(chunk, filter_.timeline);
    if (bounds == TimeRange::all()) {
      TR_ASSIGN(const auto order, chunk.order(filter_.timeline));
      bounds = order->bounds();
    }
    if (!bounds.overlaps({floor, at_})) return {};
    steps_.push_back({&chunk, bounds});
    if (steps_.size() > chunks_searched_first) return {};
    TR_ASSIGN(const HistoryPtr history, history_of(chunk));
    if (const auto wipe = history->last_wipe(at_)) floor = std::max(floor, wipe->time);
    return {};
  }

  /// By ascending start.
  Status list_chunks(Time floor) {
    Status status;
    line_.chunks.visit_backwards(at_, floor, [&](const auto& entry) {
      status = list_chunk(*entry.value, entry.bounds, floor);
      return status.ok();
    });
    TR_TRY(status);
    std::ranges::reverse(steps_);
    const auto start_of = [](const Step& step) { return step.bounds.min; };
    if (!std::ranges::is_sorted(steps_, {}, start_of))
      std::ranges::stable_sort(steps_, {}, start_of);
    Time reach = min_time;
    uint64_t fingerprint = 0;
    for (Step& step : steps_) {
      step.reach = reach = std::max(reach, step.bounds.max);
      step.fingerprint = fingerprint = mix(fingerprint + step.chunk->id());
    }
    return {};
  }

  /// Goes back to a checkpoint, a wipe or the start, and returns the first step to replay.
  Result<size_t> go_back() {
    std::optional<Rank> wipe;
    size_t held_bytes = 0;
    for (size_t first = steps_.size(); first > 0; --first) {
      const Step& step = steps_[first - 1];
      if (wipe && wipe->time > step.reach) {
        skipped_until_ = step.reach;
        return first;
      }
      if (step.reach <= at_) {
        if (const auto found = Derived(*step.chunk).find<LastEvents>(checkpoint_name(step))) {
          events_ = *found;
          return first;
        }
      }
      TR_ASSIGN(HistoryPtr history, history_of(*step.chunk));
      wipe = std::max(wipe, history->last_wipe(at_));
      held_bytes += history->bytes();
      if (held_bytes < step.chunk->residency()->budget().room_for_loaded() / 4)
        held_.emplace(first - 1, std::move(history));
    }
    return size_t{0};
  }

  /// Whether the events so far are the whole state after the step.
  bool is_complete(const Step& step) const {
    const std::optional<Rank> wipe = events_.last_wipe();
    return step.reach <= at_ && (!skipped_until_ || (wipe && wipe->time > *skipped_until_));
  }

  Status go_forward(size_t first) {
    size_t work = 0;
    size_t last_size = events_.size();
    for (size_t index = first; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      HistoryPtr history;
      if (auto held = held_.extract(index)) {
        history = std::move(held.mapped());
      } else {
        TR_ASSIGN(history, history_of(*step.chunk));
      }
      events_.add(*history, static_cast<uint32_t>(index), at_);
      // A checkpoint waits until the replay since the last has cost as much as a copy of that one.
      work += 1 + history->keys.size() + history->wipes.size();
      if (work < last_size || !is_complete(step)) continue;
      events_.settle(step.bounds.min, ages() ? step.bounds.min : min_time);
      const auto copy = [&]() -> Result<LastEvents> { return events_; };
      TR_TRY(Derived(*step.chunk).get<LastEvents>(checkpoint_name(step), copy).status());
      work = 0;
      last_size = events_.size();
    }
    return {};
  }

  const Topic::Timeline& line_;
  const RowFilter& filter_;
  const Time at_;
  const std::string history_name_;
  std::vector<Step> steps_;
  /// By step: some of what go_back() read, which the budget might drop before it is replayed.
  std::map<size_t, HistoryPtr> held_;
  std::optional<Time> skipped_until_;  ///< The reach of the steps that a wipe made needless.
  LastEvents events_;
};

}  // namespace

Result<KeyReplay> replay_keys(const Topic::Timeline& line, const RowFilter& filter, Time floor,
                              Time at) {
  return Replayer(line, filter, at).run(floor);
}

}  // namespace tailrace::store
