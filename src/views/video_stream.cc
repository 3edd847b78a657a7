#include "views/video_stream.h"

#include <arrow/array/data.h>

#include <algorithm>
#include <queue>
#include <utility>

#include "store/keys.h"
#include "tailrace/types/video.h"

namespace tailrace::views {
namespace {

using store::Rank;

store::RangeQuery frames_within(const MessageQuery& query, const VideoRun& run, TimeRange times) {
  return {query.topic, run.field, query.timeline, times};
}

/// Goes back from a time to the last keyframe, through chunks that may overlap.
class KeyframeSearch {
 public:
  KeyframeSearch(const MessageQuery& query, const VideoRun& run, Time end)
      : query_(query), run_(run), end_(end) {}

  Status run(const cache::Scope& scope, const store::Topic& topic) {
    Status status;
    topic.on(query_.timeline).chunks.visit_backwards(end_, floor_time_, [&](const auto& entry) {
      status = scope.check_running();
      if (status.ok()) status = visit(*entry.value);
      return status.ok();
    });
    return status;
  }

  /// No row before it matters.
  Time floor_time() const { return floor_time_; }
  const std::optional<Rank>& floor() const { return floor_; }

  std::vector<Rank> frames() && {
    std::vector<Rank> ascending;
    if (!floor_is_keyframe_) return ascending;
    ascending.reserve(frames_.size());
    for (; !frames_.empty(); frames_.pop()) ascending.push_back(frames_.top());
    return ascending;
  }

 private:
  Status visit(const store::Chunk& chunk) {
    if (!chunk.may_write(run_.field)) return {};
    TR_ASSIGN(const auto order, chunk.order(query_.timeline));
    const size_t count = order->count_until(end_);
    if (count == 0 || order->rank(count - 1) < floor_) return {};
    TR_ASSIGN(const Column column, chunk.column(run_.field));
    if (!column) return {};
    if (std::cmp_not_equal(column->length, order->chunk_rows())) return store::file_changed();
    for (size_t place = count; place-- > 0;) {
      if (order->rank(place) <= floor_) break;
      const columns::Cell data(*column, order->row(place));
      if (data.is_null()) continue;
      frames_.push(order->rank(place));
      if (Encoder<CompressedVideo>::is_keyframe({data.bytes(), run_.format}))
        raise_floor(order->rank(place), /*is_keyframe=*/true);
      if (frames_.size() > max_run_frames) {
        frames_.pop();
        raise_floor(frames_.top(), /*is_keyframe=*/false);
      }
    }
    return {};
  }

  void raise_floor(Rank rank, bool is_keyframe) {
    floor_ = rank;
    floor_time_ = rank.time;
    floor_is_keyframe_ = is_keyframe;
    while (frames_.top() < rank) frames_.pop();
  }

  const MessageQuery& query_;
  const VideoRun& run_;
  const Time end_;
  std::optional<Rank> floor_;
  Time floor_time_ = min_time;
  bool floor_is_keyframe_ = false;
  std::priority_queue<Rank, std::vector<Rank>, std::greater<>> frames_;  ///< The lowest on top.
};

Result<VideoRun> find_run(cache::Scope& scope, const MessageQuery& query,
                          const store::Latest& logged) {
  constexpr std::string_view rerun_field = "VideoStream:sample";
  const bool is_rerun = !logged[rerun_field].is_null();
  TR_ASSIGN(const store::Latest message, archetypes::convert(logged, Kind::video_stream));
  const std::string& schema = message.channel->schema_name;
  if (!is_rerun && store::known_type(schema) != store::KnownType::video) {
    return unsupported("a video stream is read from foxglove.CompressedVideo, not from \"",
                       printable(schema), '"');
  }
  const Members members(message, "a video frame");
  VideoRun run{message.time, members.frame_id()};
  run.field = is_rerun ? rerun_field : "data";
  TR_ASSIGN(run.format, members.text("format"));
  TR_ASSIGN(const Bytes data, members.blob("data"));
  if (!message.time) {
    if (Encoder<CompressedVideo>::is_keyframe({data, run.format})) run.frames.emplace_back();
    return run;
  }

  const Time end = *message.time;
  const store::Topic& topic = scope.topic(query.store, frames_within(query, run, {end, end}));
  KeyframeSearch search(query, run, end);
  TR_TRY(search.run(scope, topic));
  // Only now is it known how far back the answer depends.
  scope.topic(query.store, frames_within(query, run, {search.floor_time(), end}));
  if (const store::Gap& gap = topic.on(query.timeline).gap; gap.hides(query.at, search.floor())) {
    return store::gone(query.topic, query.timeline, gap);
  }
  run.frames = std::move(search).frames();
  return run;
}

}  // namespace

View<VideoRun> video_run(cache::Scope& scope, const MessageQuery& query) {
  return resolve_message<VideoRun>(
      scope, {"video_run"}, query, std::nullopt,
      [&](cache::Scope& inner, const store::Latest& message) -> Result<std::optional<VideoRun>> {
        if (archetypes::lacks(message, Kind::video_stream)) return std::nullopt;
        TR_ASSIGN(VideoRun run, find_run(inner, query, message));
        return run;
      });
}

Result<VideoFrames> read_frames(cache::Scope& scope, const MessageQuery& query, const VideoRun& run,
                                std::optional<Time> after) {
  std::span<const Rank> wanted = run.frames;
  if (after && run.time) {
    const auto known = std::ranges::equal_range(wanted, *after, {}, &Rank::time);
    if (!known.empty()) wanted = {known.end(), wanted.end()};
  }
  if (wanted.empty()) return VideoFrames();

  struct Frame {
    Column column;
    Bytes data;
  };
  std::vector<Frame> frames(wanted.size());
  size_t size = 0;
  const auto collect = [&](const store::Slice& slice) {
    for (size_t place = slice.places.begin; place < slice.places.end; ++place) {
      const auto found = std::ranges::equal_range(wanted, slice.order.rank(place));
      if (found.empty()) continue;
      const Bytes data = columns::Cell(*slice.column, slice.order.row(place)).bytes();
      frames[found.begin() - wanted.begin()] = {slice.column, data};
      size += data.size();
    }
    return check_room("the frames since the last keyframe", size, query.room);
  };
  const TimeRange times{wanted.front().time, wanted.back().time};
  TR_ASSIGN(const auto extras, scope.range(query.store, frames_within(query, run, times), collect));
  if (extras.static_value) frames.back().data = columns::Cell(*extras.static_value, 0).bytes();

  VideoFrames out{.starts_with_keyframe = wanted.size() == run.frames.size()};
  out.data.reserve(size);
  for (size_t i = 0; i < frames.size(); ++i) {
    out.times.push_back(wanted[i].time);
    out.sizes.push_back(static_cast<uint32_t>(frames[i].data.size()));
    out.data += to_text(frames[i].data);
  }
  return out;
}

}  // namespace tailrace::views
