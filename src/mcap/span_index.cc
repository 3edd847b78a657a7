#include "mcap/span_index.h"

#include "base/protobuf_wire.h"
#include "base/text.h"
#include "mcap/profile.h"

namespace tailrace::mcap {
namespace {

namespace index_field {
constexpr uint32_t version = 1, spans = 2;
}
namespace span_field {
constexpr uint32_t offset = 1, end = 2, uncompressed_size = 3, bounds = 4, identities = 5;
}
namespace identities_field {
constexpr uint32_t channel_id = 1, writer = 2, channel = 3, first = 4, last = 5;
}
namespace bounds_field {
constexpr uint32_t channel_id = 1, timeline = 2, kind = 3, min = 4, max = 5;
}

bool decode_bounds(Bytes bytes, Span& span) {
  uint64_t channel_id = 0;
  uint64_t kind = 0;
  TimelineBounds bounds{.range = {0, 0}};
  wire::Reader reader(bytes);
  for (wire::Field field; reader.next(field);) {
    if (field.number == bounds_field::channel_id) channel_id = field.integer;
    if (field.number == bounds_field::timeline) bounds.name = valid_utf8(to_text(field.bytes));
    if (field.number == bounds_field::kind) kind = field.integer;
    if (field.number == bounds_field::min) bounds.range.min = wire::unzigzag(field.integer);
    if (field.number == bounds_field::max) bounds.range.max = wire::unzigzag(field.integer);
  }
  if (!reader.ok() || kind > static_cast<uint64_t>(TimelineKind::timestamp)) return false;
  bounds.kind = static_cast<TimelineKind>(kind);
  span.bounds[static_cast<uint16_t>(channel_id)].push_back(std::move(bounds));
  return true;
}

bool decode_identities(Bytes bytes, Span& span) {
  uint16_t channel_id = 0;
  IdentityRange range;
  wire::Reader reader(bytes);
  for (wire::Field field; reader.next(field);) {
    switch (field.number) {
      case identities_field::channel_id: channel_id = static_cast<uint16_t>(field.integer); break;
      case identities_field::writer: range.stream.writer = field.integer; break;
      case identities_field::channel:
        range.stream.channel = static_cast<uint32_t>(field.integer);
        break;
      case identities_field::first: range.first = field.integer; break;
      case identities_field::last: range.last = field.integer; break;
      default: break;
    }
  }
  if (!reader.ok() || range.first > range.last) return false;
  span.identities[channel_id].insert(range);
  return true;
}

void encode_identities(const Span& span, wire::Writer& entry) {
  for (const auto& [channel_id, identities] : span.identities) {
    for (const IdentityRange& range : identities.ranges()) {
      entry.message(span_field::identities,
                    wire::Writer()
                        .integer(identities_field::channel_id, channel_id)
                        .integer(identities_field::writer, range.stream.writer)
                        .integer(identities_field::channel, range.stream.channel)
                        .integer(identities_field::first, range.first)
                        .integer(identities_field::last, range.last));
    }
  }
}

bool decode_span(Bytes bytes, Span& span) {
  wire::Reader reader(bytes);
  for (wire::Field field; reader.next(field);) {
    if (field.number == span_field::offset) span.offset = field.integer;
    if (field.number == span_field::end) span.end = field.integer;
    if (field.number == span_field::uncompressed_size) span.uncompressed_size = field.integer;
    if (field.number == span_field::bounds && !decode_bounds(field.bytes, span)) return false;
    if (field.number == span_field::identities && !decode_identities(field.bytes, span)) {
      return false;
    }
  }
  return reader.ok();
}

}  // namespace

Buffer encode_spans(std::span<const Span> spans) {
  wire::Writer index;
  index.integer(index_field::version, profile_version);
  for (const Span& span : spans) {
    wire::Writer entry;
    entry.integer(span_field::offset, span.offset).integer(span_field::end, span.end);
    entry.integer(span_field::uncompressed_size, span.uncompressed_size);
    for (const auto& [channel_id, timelines] : span.bounds) {
      for (const TimelineBounds& timeline : timelines) {
        entry.message(span_field::bounds,
                      wire::Writer()
                          .integer(bounds_field::channel_id, channel_id)
                          .text(bounds_field::timeline, timeline.name)
                          .integer(bounds_field::kind, static_cast<uint64_t>(timeline.kind))
                          .integer(bounds_field::min, wire::zigzag(timeline.range.min))
                          .integer(bounds_field::max, wire::zigzag(timeline.range.max)));
      }
    }
    encode_identities(span, entry);
    index.message(index_field::spans, entry);
  }
  Buffer attachment;
  attachment.append(index.encoded());
  return attachment;
}

std::vector<Span> decode_spans(Bytes attachment) {
  std::vector<Span> spans;
  uint64_t version = 0;
  wire::Reader reader(attachment);
  for (wire::Field field; reader.next(field);) {
    if (field.number == index_field::version) version = field.integer;
    if (field.number == index_field::spans && !decode_span(field.bytes, spans.emplace_back())) {
      return {};
    }
  }
  if (!reader.ok() || version != profile_version) spans.clear();
  return spans;
}

}  // namespace tailrace::mcap
