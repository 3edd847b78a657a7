#include "views/transforms/track.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace tailrace::views::transforms {
namespace {

// A chunk holds about a MiB of its file. That is a second of a busy /tf, but beside cameras it can
// be a hundredth, and so the reach is a time as well.
constexpr Time least_reach = 3 * nanos_per_second;
constexpr int least_chunks_in_reach = 12;
constexpr int most_chunks_in_reach = 512;

constexpr size_t most_chunks_searched = 1024;
constexpr uint64_t most_samples_passed = 50'000'000;
/// The store keeps their columns as its budget allows. These are held whatever it says.
constexpr size_t most_chunks_open = 8;

}  // namespace

bool has_samples(const store::Chunk& chunk) {
  return std::ranges::any_of(fields_of(format_of(*chunk.info().channel)),
                             [&](std::string_view field) { return chunk.may_write(field); });
}

Track::Track(cache::Scope& scope, cache::StoreId store, std::string topic, std::string timeline)
    : scope_(scope),
      store_(store),
      topic_(std::move(topic)),
      timeline_(std::move(timeline)),
      content_(scope.topic(store, {topic_, "", timeline_, {}})) {}

void Track::depend_on(TimeRange times) {
  if (times.empty() || recorded_.contains(times)) return;
  recorded_.include(times);
  scope_.topic(store_, {topic_, "", timeline_, recorded_});
}

Time Track::reach(Time time, Direction direction) const {
  const bool is_later = direction == Direction::later;
  const Time span = content_.on(timeline_).kind == TimelineKind::sequence ? 0 : least_reach;
  const Time least = saturating_subtract(time, is_later ? -span : span);
  Time end = is_later ? max_time : min_time;
  int count = 0;
  const auto visit = [&](const store::TimelineIndex::Entry& chunk) {
    const Time start = is_later ? chunk.bounds.min : chunk.bounds.max;
    const bool is_far = is_later ? start > least : start < least;
    if (++count <= (is_far ? least_chunks_in_reach : most_chunks_in_reach)) return true;
    end = is_later ? std::max(start, time) : std::min(start, time);
    return false;
  };
  if (is_later) {
    chunks().visit_overlapping({time, max_time}, visit);
  } else {
    chunks().visit_backwards(time, min_time, visit);
  }
  return end;
}

Result<const Track::Opened*> Track::open(const store::Chunk& chunk) {
  if (const auto found = opened_.find(chunk.id()); found != opened_.end()) return &found->second;
  TR_TRY(scope_.check_running());
  if (opened_.size() >= most_chunks_open) opened_.clear();
  TR_ASSIGN(auto order, chunk.order(timeline_));
  TR_ASSIGN(SampleReader reader, SampleReader::open(chunk));
  return &opened_.try_emplace(chunk.id(), std::move(order), std::move(reader)).first->second;
}

void Track::walk(const Opened& chunk, const Position& from, const Position& to, const auto& visit) {
  const bool is_later = from < to;
  const auto [low, high] = std::minmax(from, to);
  const store::TimeOrder& order = *chunk.order;
  const auto places = std::views::iota(uint32_t{0}, static_cast<uint32_t>(order.times().size()));
  const auto rank_at = [&](uint32_t place) { return order.rank(place); };
  const int64_t begin = std::ranges::lower_bound(places, low.rank, {}, rank_at) - places.begin();
  const int64_t end = std::ranges::upper_bound(places, high.rank, {}, rank_at) - places.begin();
  for (int64_t step = 0; step < end - begin; ++step) {
    const int64_t place = is_later ? begin + step : end - 1 - step;
    const RowRef row{order.row(place), order.written(place)};
    const store::Rank rank = order.rank(place);
    const int64_t count = chunk.reader.count(row);
    const int64_t first = rank == low.rank ? std::min(low.item, count) + 1 : 0;
    const int64_t last = (rank == high.rank ? std::min(high.item, count) : count) - 1;
    for (int64_t i = 0; i <= last - first; ++i) {
      const int64_t item = is_later ? first + i : last - i;
      ++samples_passed_;
      const std::string_view name = chunk.reader.name(row.index, item);
      if (!name.empty() && !visit(row, Position{rank, item}, name)) return;
    }
  }
}

Result<std::optional<Sample>> Track::nearest(std::string_view name, const Position& from,
                                             const Position& to) {
  std::optional<Sample> found;
  Position limit = to;
  const auto search = [&](const store::Chunk& chunk) -> Status {
    chunks_searched_.insert(chunk.id());
    if (chunks_searched_.size() > most_chunks_searched || samples_passed_ > most_samples_passed) {
      return unsupported("the stamps asked for are spread over more of ", printable(topic_),
                         " than one request may read");
    }
    TR_ASSIGN(const Opened* opened, open(chunk));
    walk(*opened, from, Position(limit),
         [&](RowRef row, const Position& position, std::string_view own) {
           if (own != name) return true;
           found = opened->reader.read(row, position);
           limit = position;
           return false;
         });
    return {};
  };
  Status status;
  const auto visit = [&](const store::TimelineIndex::Entry& chunk) {
    if (from < to && chunk.bounds.min > limit.time()) return false;
    if (has_samples(*chunk.value)) status = search(*chunk.value);
    return status.ok();
  };
  if (from < to) {
    chunks().visit_overlapping({from.time(), to.time()}, visit);
  } else {
    chunks().visit_backwards(from.time(), limit.rank.time, visit);
  }
  depend_on({std::min(from.time(), limit.time()), std::max(from.time(), limit.time())});
  TR_TRY(status);
  return found;
}

Result<Samples> Track::outermost(TimeRange times, Direction end) {
  depend_on(times);
  Position from = Position::before(times.min);
  Position to = Position::after(times.max);
  if (end == Direction::later) std::swap(from, to);
  Samples samples;
  for (const store::ChunkPtr& chunk : chunks().overlapping(times)) {
    if (!has_samples(*chunk)) continue;
    TR_ASSIGN(const Opened* opened, open(*chunk));
    std::unordered_set<std::string_view> seen;
    walk(*opened, from, to, [&](RowRef row, const Position& position, std::string_view name) {
      if (!seen.insert(name).second) return true;
      const auto known = samples.find(name);
      if (known == samples.end() || (position < known->second.position) == (from < to))
        samples[std::string(name)] = opened->reader.read(row, position);
      return true;
    });
  }
  return samples;
}

}  // namespace tailrace::views::transforms
