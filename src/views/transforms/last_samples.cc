#include "views/transforms/last_samples.h"

#include <arrow/type.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "store/keys.h"
#include "views/room.h"

namespace tailrace::views::transforms {
namespace {

// The opening ends at the first of these. It is read once, in about a second.
constexpr size_t chunks_in_opening = 1024;
constexpr uint64_t samples_in_opening = 1'000'000;

constexpr size_t most_names = 50'000;

/// What some of a topic's past leaves behind.
struct Summary {
  Samples last;
  std::optional<Time> last_clear;

  void include(const Summary& other) {
    for (const auto& [name, sample] : other.last) {
      const auto [own, is_new] = last.try_emplace(name, sample);
      if (!is_new && own->second.position < sample.position) own->second = sample;
    }
    last_clear = std::max(last_clear, other.last_clear);
  }

  size_t bytes() const {
    constexpr size_t node = sizeof(Samples::value_type) + 4 * sizeof(void*);
    size_t total = sizeof *this;
    for (const auto& [name, sample] : last)
      total += node + heap_bytes(name, sample.name, sample.parent);
    return total;
  }
};

/// Those that the topic's samples are read from.
std::span<const std::string_view> fields_of(const store::Topic& topic) {
  for (const store::ChannelPtr& channel : topic.channels) {
    if (const auto fields = transforms::fields_of(format_of(*channel)); !fields.empty())
      return fields;
  }
  return {};
}

Result<std::optional<Time>> find_last_clear(const Track& track, TimeRange times) {
  const store::RangeQuery query{track.topic(), fields_of(track.content()).front(), track.timeline(),
                                times};
  TR_ASSIGN(
      const store::RangeExtras extras,
      track.scope().range(track.store(), query, [](const store::Slice&) { return Status(); }));
  return extras.clears.empty() ? std::nullopt : std::optional(extras.clears.back());
}

Result<Summary> read_summary(Track& track, TimeRange times) {
  Summary summary;
  TR_ASSIGN(summary.last, track.outermost(times, Direction::later));
  TR_ASSIGN(summary.last_clear, find_last_clear(track, times));
  return summary;
}

// A tile is what halving all of time again and again gives, so tiles do not move with the cursor.

std::array<TimeRange, 2> halves(TimeRange tile) {
  const Time middle = std::midpoint(tile.min, tile.max);
  return {{{tile.min, middle}, {middle + 1, tile.max}}};
}

bool is_worth_halving(const Track& track, TimeRange tile) {
  int whole_chunks = 0;
  track.chunks().visit_overlapping(tile, [&](const auto& chunk) {
    if (tile.contains(chunk.bounds)) ++whole_chunks;
    return whole_chunks < 2;
  });
  return whole_chunks == 2 && tile.min < tile.max;
}

Status include_tile(const Track& outer, TimeRange tile, Summary& summary) {
  const cache::Key key{"transform_tile", cache::spell(outer.store(), outer.topic(),
                                                      outer.timeline(), tile.min, tile.max)};
  const auto compute = [&](cache::Scope& scope) -> Result<Summary> {
    Track track(scope, outer.store(), outer.topic(), outer.timeline());
    if (!is_worth_halving(track, tile)) return read_summary(track, tile);
    Summary both;
    for (const TimeRange half : halves(tile)) TR_TRY(include_tile(track, half, both));
    return both;
  };
  TR_ASSIGN(const auto cached, outer.scope().resolve<Summary>(key, compute));
  summary.include(*cached);
  if (summary.last.size() <= most_names) return {};
  return unsupported(printable(outer.topic()), " names more than ", most_names, " frames");
}

/// Gathers parts of the past up to one time.
class Past {
 public:
  Past(Track& track, Time at) : track_(track), end_(std::min(at, track.chunks().bounds().max)) {}

  Result<Summary> gather() && {
    const Time start = track_.chunks().bounds().min;
    const Time recent = std::max(start, track_.reach(end_, Direction::earlier));
    TR_ASSIGN(const Time opening_end, recent == start ? end_ : find_opening_end());
    if (opening_end >= recent) {
      TR_TRY(include({start, end_}));
    } else {
      TR_TRY(include({start, opening_end}));
      TR_TRY(include({recent, end_}));
      TR_TRY(follow_stopped({opening_end, recent}));
    }
    return std::move(summary_);
  }

 private:
  /// With the rest of the tiles at its ends, but nothing after `end_`.
  Status include(TimeRange times, TimeRange tile = TimeRange::all()) {
    if (!tile.overlaps(times)) return {};
    const bool is_past = tile.max < end_;
    if (is_past && times.contains(tile)) return include_tile(track_, tile, summary_);
    if (is_worth_halving(track_, tile)) {
      for (const TimeRange half : halves(tile)) TR_TRY(include(times, half));
      return {};
    }
    if (is_past) return include_tile(track_, tile, summary_);
    TR_ASSIGN(const Summary head, read_summary(track_, {tile.min, end_}));
    summary_.include(head);
    return {};
  }

  Result<Time> find_opening_end() const {
    Time end = min_time;
    size_t chunks = 0;
    uint64_t rows = 0;
    Result<uint64_t> samples_in_row = 0;
    track_.chunks().visit_overlapping({min_time, end_}, [&](const auto& chunk) {
      if (chunks++ == 0) samples_in_row = measure_rows(*chunk.value);
      rows += chunk.value->info().row_count;
      end = std::max(end, chunk.bounds.max);
      return samples_in_row.ok() && chunks < chunks_in_opening &&
             rows * *samples_in_row < samples_in_opening;
    });
    TR_TRY(samples_in_row.status());
    return end;
  }

  static Result<uint64_t> measure_rows(const store::Chunk& chunk) {
    TR_ASSIGN(const SampleReader reader, SampleReader::open(chunk));
    return std::max<uint64_t>(reader.mean_count(), 1);
  }

  /// Bisects for the last samples of those that were published until the gap, but not after it.
  Status follow_stopped(TimeRange gap) {
    const Time before_gap =
        std::max(track_.chunks().bounds().min, track_.reach(gap.min, Direction::earlier));
    const uint64_t reach = static_cast<uint64_t>(gap.min) - before_gap;
    const int level = std::min<int>(std::bit_width(reach / 2), 62);
    std::vector<std::string> stopped;
    for (const auto& [name, sample] : summary_.last) {
      const Time time = sample.position.time();
      if (time >= before_gap && time < gap.max) stopped.push_back(name);
    }
    return bisect(stopped, TimeRange::all(), gap, level);
  }

  /// Each name is taken to be published at the start of `tile`. Tiles of `level` are read whole.
  Status bisect(std::vector<std::string> names, TimeRange tile, TimeRange gap, int level) {
    if (names.empty() || !tile.overlaps(gap)) return {};
    if ((static_cast<uint64_t>(tile.max) - tile.min) >> level == 0)
      return include(tile.intersect(gap));
    const TimeRange first = halves(tile).front();
    const TimeRange second = halves(tile).back();
    if (second.min > gap.max) return bisect(std::move(names), first, gap, level);
    if (second.min > gap.min)
      TR_TRY(include(gap.intersect({second.min, second.min + ((Time{1} << level) - 1)})));
    const auto later = std::ranges::partition(names, [&](const std::string& name) {
      return second.min > gap.min && summary_.last.at(name).position.time() < second.min;
    });
    TR_TRY(bisect({names.begin(), later.begin()}, first, gap, level));
    return bisect({later.begin(), later.end()}, second, gap, level);
  }

  Track& track_;
  const Time end_;
  Summary summary_;
};

/// Whether it is a Rerun entity that places only itself, and so needs only its last transform.
bool has_one_frame(const store::Topic& topic) {
  return std::ranges::all_of(topic.channels, [](const store::ChannelPtr& channel) {
    if (channel->encoding != "rerun") return false;
    const auto fields = channel->fields();
    return fields.ok() &&
           !columns::find_field(fields->value_or(Fields()), "Transform3D:child_frame");
  });
}

Result<Summary> read_temporal(Track& track, Time at) {
  const store::Gap& gap = track.content().on(track.timeline()).gap;
  track.depend_on({min_time, at});
  // Even if nothing was spared, the frames that are still published can be placed after the gap.
  if (at <= gap.times.max && gap.hides(at, std::nullopt))
    return store::gone(track.topic(), track.timeline(), gap);
  Summary summary;
  Time unread = track.chunks().bounds().max;
  if (at < track.chunks().bounds().min || track.chunks().empty()) return summary;
  if (has_one_frame(track.content())) {
    TR_ASSIGN(const std::optional<Sample> last,
              track.nearest(track.topic(), Position::after(at), Position::before(min_time)));
    if (!last) return summary;
    summary.last[last->name] = *last;
    unread = last->position.time();
  } else {
    TR_ASSIGN(summary, Past(track, at).gather());
  }
  if (unread > at) return summary;
  TR_ASSIGN(const std::optional<Time> clear, find_last_clear(track, {unread, at}));
  summary.last_clear = std::max(summary.last_clear, clear);
  return summary;
}

Result<Samples> read_static(const Track& track) {
  Samples samples;
  for (const store::ChunkPtr& chunk : track.content().statics.chunks()) {
    if (!has_samples(*chunk)) continue;
    TR_ASSIGN(const SampleReader reader, SampleReader::open(*chunk));
    const RowRef row{0, chunk->info().written.get()};
    for (int64_t item = 0, count = reader.count(row); item < count; ++item) {
      Sample sample = reader.read(row, {{min_time, chunk->info().static_row->id}, item});
      if (!sample.name.empty()) samples[sample.name] = std::move(sample);
    }
  }
  return samples;
}

Status drop_cleared(const Track& track, Time clear, Samples& samples) {
  std::erase_if(samples, [&](const auto& entry) { return entry.second.position.time() < clear; });
  const auto is_tied = [&](const auto& entry) { return entry.second.position.time() == clear; };
  const store::KnownType type = store::known_type(track.content().channels.front()->schema_name);
  if (type != store::KnownType::transform || std::ranges::none_of(samples, is_tied)) return {};
  // At a clear's own time, the store's state reads only the rows of that time.
  TR_ASSIGN(const auto state,
            track.scope().state_at(track.store(), {track.topic(), track.timeline(), clear}));
  std::set<std::string_view> shown;
  for (const store::KeyState& key : state) shown.insert(ros_frame(key.key));
  std::erase_if(samples,
                [&](const auto& entry) { return is_tied(entry) && !shown.contains(entry.first); });
  return {};
}

/// A range tells of no static clear, so this asks for the samples' rows, the first logged first.
Status drop_hidden(const Track& track, Samples& samples) {
  std::multimap<RowId, Samples::iterator> by_row;
  for (auto each = samples.begin(); each != samples.end(); ++each)
    by_row.emplace(each->second.position.rank.id, each);
  for (const auto& [id, each] : by_row) {
    const Time time = each->second.position.time();
    const std::array fields = {std::string(each->second.field)};
    const auto row =
        track.scope().latest_at(track.store(), {track.topic(), track.timeline(), time, fields});
    // Collection spares no row that is hidden.
    if (row.status().code() == StatusCode::collected) break;
    TR_TRY(row.status());
    if (*row && (*row)->time.value_or(min_time) == time) break;
    samples.erase(each);
  }
  return {};
}

}  // namespace

Result<Samples> last_samples(Track& track, Time at) {
  Samples samples;
  const store::Statics& statics = track.content().statics;
  if (std::ranges::any_of(statics.chunks(),
                          [](const auto& chunk) { return has_samples(*chunk); })) {
    TR_ASSIGN(samples, read_static(track));
  } else if (!statics.hide_everything()) {
    TR_ASSIGN(Summary summary, read_temporal(track, at));
    samples = std::move(summary.last);
    if (summary.last_clear) TR_TRY(drop_cleared(track, *summary.last_clear, samples));
  }
  TR_TRY(drop_hidden(track, samples));
  return samples;
}

}  // namespace tailrace::views::transforms
