#include "log/collector.h"

namespace tailrace::detail {

std::optional<Collector::Turn> Collector::next_turn(Time horizon) {
  Lane* earliest = nullptr;
  Time first = horizon + 1;
  Time second = horizon + 1;
  for (const auto& lane : view_.lanes) {
    const FrameHeader* header = lane->front().header;
    if (header == nullptr) continue;
    second = std::min(second, std::max(first, header->order));
    if (header->order < first) {
      first = header->order;
      earliest = lane.get();
    }
  }
  if (earliest == nullptr) return std::nullopt;
  return Turn{*earliest, second};
}

void Collector::follow_journal() {
  registry_.update(view_);
  for (size_t i = 0; i < view_.sequences.size() && i + 1 < next_sequences_.size(); ++i) {
    view_.sequences[i].store(next_sequences_[i + 1]);
  }
}

Arrival Collector::unpack(const Frame& frame) {
  const FrameHeader& header = *frame.header;
  timelines_.clear();
  for (const TimelineStamp& stamp : frame.stamps) {
    const Timeline& timeline = *view_.timelines[stamp.timeline - 1];
    timelines_.emplace_back(timeline.name, timeline.kind, stamp.time);
  }
  const Stream& stream = *view_.streams[header.stream - 1];
  const uint64_t sequence = next_sequence(stream);
  if (view_.journal) {
    // A message that is read from the journal must have the identity that the sinks were given.
    frame.header->sequence = static_cast<uint32_t>(sequence) | FrameHeader::is_numbered;
    view_.sequences[header.stream - 1].store(sequence + 1);
  }
  return {stream,
          {.channel = &stream.spec,
           .sequence = sequence,
           .order = header.order,
           .log_time = header.log_time,
           .publish_time = header.publish_time,
           .timelines = timelines_,
           .payload = frame.payload,
           .fields = header.field_set == 0 ? nullptr : view_.field_sets[header.field_set - 1],
           .key = header.key},
          header.lifetime,
          header.has_own_time != 0};
}

}  // namespace tailrace::detail
