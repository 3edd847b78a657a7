#include "base/sleep.h"
#include "base/stop.h"
#include "engine/relay/stage.h"
#include "engine/time_merge.h"
#include "live/server_state.h"

namespace tailrace::engine {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using namespace std::chrono_literals;

/// Waits for each row's time, and moves the clients' clock meanwhile.
class Pacer {
 public:
  explicit Pacer(Stage& stage) : stage_(stage) {}

  bool has_begun() const { return has_begun_; }

  void wait_for(Time time) {
    const Seconds silence = real_time_for(time - last_);
    if (!std::exchange(has_begun_, true) || silence > longest_silence) {
      origin_ = time;
      began_at_ = Clock::now();
      stage_.relay.set_time(time);
    }
    last_ = time;
    const std::stop_token& stop = stage_.options.stop;
    while (!stop.stop_requested()) {
      const Seconds passed = Clock::now() - began_at_;
      const Seconds left = real_time_for(time - origin_) - passed;
      if (left < 1ms) return;
      stage_.relay.set_time(origin_ + static_cast<Time>(passed / 1ns * stage_.options.speed));
      stage_.relay.pause();
      std::this_thread::sleep_for(std::min<Seconds>(left, 20ms));
    }
  }

 private:
  /// A longer one is skipped. It is often only a latched message's old stamp.
  static constexpr auto longest_silence = 10s;

  Seconds real_time_for(Time span) const {
    return Seconds(std::chrono::nanoseconds(span)) / stage_.options.speed;
  }

  Stage& stage_;
  bool has_begun_ = false;
  Time origin_ = 0;
  Time last_ = 0;
  Clock::time_point began_at_;
};

void await_viewer(const Server& server, const std::stop_token& stop) {
  while (live::ServerState::of(server).counts.viewers == 0 && !stop.stop_requested()) {
    sleep_unless_stopped(50ms, stop);
  }
  sleep_unless_stopped(200ms, stop);  // For its other subscriptions.
}

struct Programme {
  Time start = min_time;
  /// Static rows that bear the wall clock's stamp in a simulation, and would otherwise come last.
  std::vector<store::ChunkPtr> first;
  std::vector<store::ChunkPtr> rest;
};

Result<Programme> read_programme(Stage& stage) {
  std::vector<store::ChunkPtr> chunks;
  const auto collect = [&](const store::Update& update) {
    stage.feed.note(update);
    chunks.insert(chunks.end(), update.chunks.begin(), update.chunks.end());
  };
  TR_TRY(stage.sources.read(collect, stage.options.stop));
  const TimeRange times = log_times_of(chunks);
  Programme programme{.start = stage.options.start.within(times)};
  if (!times.empty() && programme.start > times.max) {
    return invalid_argument("--start is after the last log time, ", format_timestamp(times.max));
  }
  constexpr Time day = 86'400 * nanos_per_second;
  for (store::ChunkPtr& chunk : chunks) {
    const TimeRange own = log_times_of(*chunk);
    if (!stage.feed.offer(*chunk) && own.max < programme.start) continue;
    const bool is_late = chunk->is_static() && saturating_subtract(own.min, day) > times.max;
    (is_late ? programme.first : programme.rest).push_back(std::move(chunk));
  }
  return programme;
}

Status play(Stage& stage, const Programme& programme) {
  const PlaybackOptions& options = stage.options;
  Pacer pacer(stage);
  const auto take = [&](Bytes packed) -> Status {
    TR_TRY(check_running(options.stop));
    TR_ASSIGN(const ChunkFeed::Item item, stage.feed.unpack(packed));
    const Time time = item.row.log_time;
    if ((item.is_timely || pacer.has_begun()) && time >= programme.start) {
      if (!stage.server) {
        stage.relay.set_time(time);
        TR_TRY(stage.open(PlaybackOptions::Mode::replay));
        await_viewer(*stage.server, options.stop);
      }
      pacer.wait_for(time);
    } else if (!stage.relay.retains(item.stream) && time < programme.start) {
      return {};
    }
    stage.feed.pass(item);
    return {};
  };
  const MakeItems pack = std::bind_front(&ChunkFeed::pack, &stage.feed);
  TR_TRY(merge_by_time(programme.first, pack, take));
  TR_TRY(merge_by_time(programme.rest, pack, take));
  stage.relay.pause();
  if (stage.server) return {};
  TR_TRY(stage.open(PlaybackOptions::Mode::replay));
  await_viewer(*stage.server, options.stop);
  return {};
}

}  // namespace

Status replay(Stage& stage) {
  const PlaybackOptions& options = stage.options;
  TR_ASSIGN(const Programme programme, read_programme(stage));
  TR_TRY(play(stage, programme));
  while (options.loops && !options.stop.stop_requested()) {
    sleep_unless_stopped(100ms, options.stop);  // A recording may be one instant long.
    stage.feed.start_over();
    TR_TRY(play(stage, programme));
  }
  return {};
}

}  // namespace tailrace::engine
