#include "log/dispatcher.h"

#include "base/json_writer.h"

namespace tailrace::detail {
namespace {

constexpr std::string_view drops_schema =
    R"({"type":"object","properties":{"topic":{"type":"string"},"count":{"type":"integer"}}})";

}  // namespace

void Dispatcher::add_sink(std::unique_ptr<Sink> sink) {
  const std::scoped_lock lock(mutex_);
  drain_locked();
  sinks_.push_back(std::move(sink));
}

void Dispatcher::drain() {
  const std::scoped_lock lock(mutex_);
  drain_locked();
}

Status Dispatcher::flush() {
  const std::scoped_lock lock(mutex_);
  drain_locked();
  record_drops();
  for (const auto& sink : sinks_) remember(sink->flush());
  return first_error_;
}

Status Dispatcher::close() {
  const std::scoped_lock lock(mutex_);
  drain_locked();
  record_drops();
  for (const auto& sink : std::exchange(sinks_, {})) remember(sink->close());
  for (const auto& lane : std::exchange(view_.lanes, {})) {
    lane->recording_ended = true;
    registry_.remove_lane(lane.get());
  }
  return first_error_;
}

void Dispatcher::count_drop(ChannelState& channel) {
  ++channel.unrecorded_drops;
  ++dropped_;
}

void Dispatcher::drain_locked() {
  // Stopping here keeps a busy thread from holding the lock for ever. All that the messages up to
  // here refer to was registered before it, and so is in the view.
  const Time horizon = order_.last();
  registry_.update(view_);
  while (true) {
    Lane* earliest = nullptr;
    Time first = horizon + 1;
    Time second = horizon + 1;
    for (const auto& lane : view_.lanes) {
      const bool ended = lane->thread_ended;
      const std::optional<Frame> frame = lane->front();
      if (!frame) {
        if (ended) registry_.remove_lane(lane.get());
        continue;
      }
      second = std::min(second, std::max(first, frame->header.order));
      if (frame->header.order < first) {
        first = frame->header.order;
        earliest = lane.get();
      }
    }
    if (earliest == nullptr) return;
    drain_lane(*earliest, second);
  }
}

void Dispatcher::drain_lane(Lane& lane, Time until) {
  for (auto frame = lane.front(); frame && frame->header.order < until; frame = lane.front()) {
    deliver(*frame);
    lane.pop();
  }
}

void Dispatcher::deliver(const Frame& frame) {
  timelines_.clear();
  for (size_t at = 0; at < frame.stamps.size(); at += sizeof(TimelineStamp)) {
    const auto stamp = load<TimelineStamp>(&frame.stamps[at]);
    const TimelineSpec& timeline = *view_.timelines[stamp.timeline];
    timelines_.push_back({timeline.name, timeline.kind, stamp.time});
  }
  deliver({.channel = &view_.channels[frame.header.channel - 1]->spec,
           .order = frame.header.order,
           .log_time = frame.header.log_time,
           .publish_time = frame.header.publish_time,
           .timelines = timelines_,
           .payload = frame.payload});
}

void Dispatcher::deliver(mcap::Row row) {
  const uint32_t number = row.channel->number;
  if (number >= next_sequences_.size()) next_sequences_.resize(number + 1);
  row.sequence = next_sequences_[number]++;
  bool refused = false;
  for (const auto& sink : sinks_) {
    if (Status status = sink->write(row); !status.ok()) {
      refused = true;
      remember(std::move(status));
    }
  }
  if (refused) ++dropped_;
}

void Dispatcher::record_drops() {
  if (dropped_ == 0) return;
  for (ChannelState* channel : view_.channels) {
    const uint64_t count = channel->unrecorded_drops.exchange(0);
    if (count == 0) continue;
    if (drops_channel_ == nullptr) {
      drops_channel_ = registry_.add_channel(
          {.topic = std::string(mcap::drops_topic),
           .message_encoding = "json",
           .schema = {0, "tailrace.Drops", "jsonschema", std::string(drops_schema)}});
    }
    std::string message;
    JsonWriter json(message);
    json.begin_object().member("topic", channel->spec.topic).member("count", count).end_object();
    const Time now = wall_clock();
    deliver({.channel = &drops_channel_->spec,
             .order = order_.next(now),
             .log_time = now,
             .publish_time = now,
             .payload = to_bytes(message)});
  }
}

void Dispatcher::remember(Status status) {
  if (first_error_.ok()) first_error_ = std::move(status);
}

}  // namespace tailrace::detail
