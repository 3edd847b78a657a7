#include <algorithm>

#include "base/stop.h"
#include "base/topic_path.h"
#include "store/chunk.h"
#include "store/handles.h"
#include "store/public/chunk_list.h"
#include "tailrace/subscribers.h"

namespace tailrace {
namespace {

constexpr int64_t most_buckets = 65'536;
constexpr int file_reads_for_an_estimate = 32;

using Wide = long double;

class Counter {
 public:
  Counter(const HistogramOptions& options, std::stop_token stop)
      : options_(options), stop_(std::move(stop)) {}

  /// The range of the rows' times. It is empty if there are none.
  Result<TimeRange> measure(const std::vector<Chunk>& chunks) {
    TimeRange range;
    for (const Chunk& handle : chunks) {
      const store::Chunk& chunk = *detail::Handles::unwrap(handle);
      if (const TimeRange bounds = chunk.bounds(options_.timeline); bounds != TimeRange::all()) {
        range.include(bounds);
      } else if (may_read(chunk)) {
        TR_TRY(check_running(stop_));
        TR_ASSIGN(const auto order, chunk.order(options_.timeline));
        range.include(order->bounds());
      }
    }
    return range;
  }

  Result<Histogram> count(const std::vector<Chunk>& chunks, TimeRange range) {
    range_ = range;
    const uint64_t span = static_cast<uint64_t>(range.max) - range.min;
    // All of time in one bucket is the one width that does not fit.
    histogram_ = {range.min, std::max(span / options_.buckets + 1, span / options_.buckets)};
    histogram_.counts.resize(bucket_of(range.max) + 1);
    for (const Chunk& chunk : chunks) TR_TRY(add(*detail::Handles::unwrap(chunk)));
    return std::move(histogram_);
  }

 private:
  size_t bucket_of(Time time) const {
    return std::min<uint64_t>((static_cast<uint64_t>(time) - range_.min) / histogram_.width,
                              options_.buckets - 1);
  }
  TimeRange times_of(size_t bucket) const {
    const auto start = static_cast<Time>(range_.min + bucket * histogram_.width);
    const bool is_last = bucket + 1 == histogram_.counts.size();
    return {start, is_last ? range_.max : static_cast<Time>(start + histogram_.width - 1)};
  }

  bool may_read(const store::Chunk& chunk) {
    return options_.exact || chunk.is_at_hand() || reads_++ < file_reads_for_an_estimate;
  }

  Status add(const store::Chunk& chunk) {
    const TimeRange bounds = chunk.bounds(options_.timeline);
    const TimeRange shared = bounds.intersect(range_);
    if (shared.empty()) return {};
    const size_t first = bucket_of(shared.min);
    const size_t last = bucket_of(shared.max);
    // Every row is on these two. On the others, only reading tells how many are.
    const bool has_every_row =
        options_.timeline == log_time_timeline || options_.timeline == publish_time_timeline;
    if (has_every_row && first == last && shared == bounds) {
      histogram_.counts[first] += chunk.info().row_count;
    } else if (may_read(chunk)) {
      TR_TRY(check_running(stop_));
      TR_ASSIGN(const auto order, chunk.order(options_.timeline));
      for (auto [place, end] = order->within(range_); place < end;) {
        const size_t bucket = bucket_of(order->times()[place]);
        const size_t next = order->count_until(times_of(bucket).max);
        histogram_.counts[bucket] += next - std::exchange(place, next);
      }
    } else {
      histogram_.is_exact = false;
      if (bounds != TimeRange::all()) spread(chunk.info().row_count, bounds, first, last);
    }
    return {};
  }

  void spread(uint64_t rows, TimeRange bounds, size_t first, size_t last) {
    const auto rows_before = [&](Wide time) {
      const Wide share = (time - bounds.min) / (static_cast<Wide>(bounds.max) - bounds.min + 1);
      return static_cast<uint64_t>(std::clamp<Wide>(share, 0, 1) * rows);
    };
    for (size_t bucket = first; bucket <= last; ++bucket) {
      const TimeRange times = times_of(bucket);
      histogram_.counts[bucket] +=
          rows_before(static_cast<Wide>(times.max) + 1) - rows_before(times.min);
    }
  }

  const HistogramOptions& options_;
  const std::stop_token stop_;
  int reads_ = 0;
  TimeRange range_;
  Histogram histogram_;
};

}  // namespace

struct TimeHistograms::State {
  /// The temporal chunks of each topic, by the recording's id and its store's.
  std::map<std::pair<std::string, uint64_t>, std::map<std::string, store::ChunkList>> recordings;
};

TimeHistograms::TimeHistograms() : state_(std::make_unique<State>()) {}
TimeHistograms::~TimeHistograms() = default;

void TimeHistograms::on_events(const EventBatch& batch) {
  const std::pair key(batch.recording.id, batch.store.id());
  for (const Event& event : batch.events) {
    if (event.kind == EventKind::reset) state_->recordings.clear();
    if (event.kind == EventKind::recording_removed) state_->recordings.erase(key);
    if (!event.chunk || event.chunk.is_static()) continue;
    auto& topics = state_->recordings[key];
    store::ChunkList& chunks = topics[event.chunk.topic()];
    if (event.kind == EventKind::chunk_added) chunks.insert(event.chunk);
    if (event.kind == EventKind::chunk_removed) chunks.erase(event.chunk);
    if (chunks.begin() == chunks.end()) topics.erase(event.chunk.topic());
  }
}

TimeHistograms::Selection TimeHistograms::select(const HistogramOptions& options) const {
  Selection selection;
  selection.options_ = options;
  for (const auto& [key, topics] : state_->recordings) {
    if (!options.recording.empty() && key.first != options.recording) continue;
    for (const auto& [name, chunks] : topics) {
      if (!is_chosen_topic(name, options.topic, options.recursive)) continue;
      selection.chunks_.insert(selection.chunks_.end(), chunks.begin(), chunks.end());
    }
  }
  return selection;
}

Result<Histogram> TimeHistograms::Selection::count(const std::stop_token& stop) const {
  if (options_.buckets < 1 || options_.buckets > most_buckets) {
    return invalid_argument("buckets must be from 1 to ", most_buckets);
  }
  if (options_.start && options_.end && options_.start > options_.end) {
    return invalid_argument("the start is after the end");
  }
  Counter counter(options_, stop);
  TimeRange range;
  if (!options_.start || !options_.end) {
    TR_ASSIGN(range, counter.measure(chunks_));
    if (range.empty()) return Histogram();
  }
  range = {options_.start.value_or(range.min), options_.end.value_or(range.max)};
  return range.empty() ? Histogram() : counter.count(chunks_, range);
}

}  // namespace tailrace
