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

bool decode_bounds(Bytes bytes, SpanEntries::Bounds& bounds) {
  uint64_t kind = 0;
  wire::Reader reader(bytes);
  for (wire::Field field; reader.next(field);) {
    switch (field.number) {
      case bounds_field::channel_id:
        bounds.channel_id = static_cast<uint16_t>(field.integer);
        break;
      case bounds_field::timeline: bounds.timeline = to_text(field.bytes); break;
      case bounds_field::kind: kind = field.integer; break;
      case bounds_field::min: bounds.range.min = wire::unzigzag(field.integer); break;
      case bounds_field::max: bounds.range.max = wire::unzigzag(field.integer); break;
      default: break;
    }
  }
  if (!reader.ok() || kind > static_cast<uint64_t>(TimelineKind::timestamp)) return false;
  bounds.kind = static_cast<TimelineKind>(kind);
  return true;
}

bool decode_identities(Bytes bytes, SpanEntries::Identities& identities) {
  auto& [channel_id, range] = identities;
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
  return reader.ok() && range.first <= range.last;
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

bool find_place(EncodedSpan& span) {
  wire::Reader reader(span.encoded);
  for (wire::Field field; reader.next(field);) {
    if (field.number == span_field::offset) span.offset = field.integer;
    if (field.number == span_field::end) span.end = field.integer;
    if (field.number == span_field::uncompressed_size) span.uncompressed_size = field.integer;
  }
  return reader.ok();
}

}  // namespace

[[gnu::flatten]] bool EncodedSpan::list(SpanEntries& entries) const {
  bool sound = true;
  wire::Reader reader(encoded);
  for (wire::Field field; sound && reader.next(field);) {
    if (field.number == span_field::bounds) {
      sound = decode_bounds(field.bytes, entries.bounds.emplace_back());
    } else if (field.number == span_field::identities) {
      sound = decode_identities(field.bytes, entries.identities.emplace_back());
    }
  }
  return sound && reader.ok();
}

std::optional<Span> EncodedSpan::decode() const {
  SpanEntries entries;
  if (!list(entries)) return std::nullopt;
  Span span{offset, end, uncompressed_size};
  for (const auto& [channel_id, timeline, kind, range] : entries.bounds) {
    span.bounds[channel_id].push_back({valid_utf8(timeline), kind, range});
  }
  for (const auto& [channel_id, range] : entries.identities)
    span.identities[channel_id].insert(range);
  return span;
}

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

[[gnu::flatten]] std::vector<EncodedSpan> find_spans(Bytes attachment,
                                                     const std::shared_ptr<const Buffer>& owner) {
  std::vector<EncodedSpan> spans;
  uint64_t version = 0;
  wire::Reader reader(attachment);
  for (wire::Field field; reader.next(field);) {
    if (field.number == index_field::version) version = field.integer;
    if (field.number != index_field::spans) continue;
    spans.push_back({.encoded = field.bytes, .owner = owner});
    if (!find_place(spans.back())) return {};
  }
  if (!reader.ok() || version != profile_version) spans.clear();
  return spans;
}

}  // namespace tailrace::mcap
