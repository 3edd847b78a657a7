#include "log/collector.h"

namespace tailrace::detail {

std::optional<Collector::Turn> Collector::next_turn(Time horizon) {
  Lane* earliest = nullptr;
  Time first = horizon + 1;
  Time second = horizon + 1;
  for (const auto& lane : view_.lanes) {
    const std::optional<Frame> frame = lane->front();
    if (!frame) continue;
    second = std::min(second, std::max(first, frame->header.order));
    if (frame->header.order < first) {
      first = frame->header.order;
      earliest = lane.get();
    }
  }
  if (earliest == nullptr) return std::nullopt;
  return Turn{*earliest, second};
}

Arrival Collector::unpack(const Frame& frame) {
  const FrameHeader& header = frame.header;
  timelines_.clear();
  for (size_t at = 0; at < frame.stamps.size(); at += sizeof(TimelineStamp)) {
    const auto stamp = load<TimelineStamp>(&frame.stamps[at]);
    const Timeline& timeline = *view_.timelines[stamp.timeline - 1];
    timelines_.push_back({timeline.name, timeline.kind, stamp.time});
  }
  const Stream& stream = *view_.streams[header.stream - 1];
  return {stream,
          {.channel = &stream.spec,
           .sequence = next_sequence(stream),
           .order = header.order,
           .log_time = header.log_time,
           .publish_time = header.publish_time,
           .timelines = timelines_,
           .payload = frame.payload,
           .fields = header.field_set == 0 ? nullptr : view_.field_sets[header.field_set - 1],
           .key = header.key},
          header.lifetime,
          header.has_own_time};
}

uint64_t Collector::next_sequence(const Stream& stream) {
  const uint32_t number = stream.spec.number;
  if (number >= next_sequences_.size()) next_sequences_.resize(number + 1);
  return next_sequences_[number]++;
}

}  // namespace tailrace::detail
