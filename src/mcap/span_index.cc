#include "mcap/span_index.h"

#include <algorithm>
#include <utility>

#include "base/protobuf_wire.h"
#include "base/text.h"
#include "base/utf8.h"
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

/// Takes fields in the order that our writer gives them, which is three times as quick as asking
/// what each one is.
class OrderedReader {
 public:
  explicit OrderedReader(Bytes message) : rest_(message) {}

  uint64_t integer(uint32_t number, wire::Type type = wire::Type::varint) {
    uint64_t value = 0;
    if (rest_.size() < 2 ||
        static_cast<uint32_t>(rest_[0]) != (number << 3 | static_cast<uint32_t>(type))) {
      ok_ = false;
      return 0;
    }
    // Unrolled, each byte has a branch of its own, which a field's steady length makes predictable.
#pragma GCC unroll 10
    for (size_t i = 1; i <= 10; ++i) {
      if (i == rest_.size()) break;
      const auto byte = static_cast<uint64_t>(rest_[i]);
      value |= (byte & 0x7F) << (7 * (i - 1));
      if (byte >= 0x80) continue;
      rest_ = rest_.subspan(i + 1);
      return value;
    }
    ok_ = false;
    return 0;
  }

  std::string_view text(uint32_t number) {
    const uint64_t size = integer(number, wire::Type::bytes);
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return {};
    return to_text(std::exchange(rest_, rest_.subspan(size)).first(size));
  }

  /// Whether the message held just the fields that were taken.
  bool took_all() const { return ok_ && rest_.empty(); }

 private:
  Bytes rest_;
  bool ok_ = true;
};

bool decode_bounds(Bytes bytes, SpanEntries::Bounds& bounds) {
  constexpr auto last_kind = static_cast<uint64_t>(TimelineKind::timestamp);
  OrderedReader ordered(bytes);
  bounds.channel_id = static_cast<uint16_t>(ordered.integer(bounds_field::channel_id));
  bounds.timeline = ordered.text(bounds_field::timeline);
  uint64_t kind = ordered.integer(bounds_field::kind);
  bounds.kind = static_cast<TimelineKind>(std::min(kind, last_kind));
  bounds.range.min = wire::unzigzag(ordered.integer(bounds_field::min));
  bounds.range.max = wire::unzigzag(ordered.integer(bounds_field::max));
  if (ordered.took_all()) return kind <= last_kind;

  bounds = {};
  kind = 0;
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
  if (!reader.ok() || kind > last_kind) return false;
  bounds.kind = static_cast<TimelineKind>(kind);
  return true;
}

bool decode_identities(Bytes bytes, SpanEntries::Identities& identities) {
  auto& [channel_id, range] = identities;
  OrderedReader ordered(bytes);
  channel_id = static_cast<uint16_t>(ordered.integer(identities_field::channel_id));
  range.stream.writer = ordered.integer(identities_field::writer);
  range.stream.channel = static_cast<uint32_t>(ordered.integer(identities_field::channel));
  range.first = ordered.integer(identities_field::first);
  range.last = ordered.integer(identities_field::last);
  if (ordered.took_all()) return range.first <= range.last;

  identities = {};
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
  // None of them is 0 in a span that matches a file, and they come before its many entries.
  const auto has_all = [&] {
    return span.offset != 0 && span.end != 0 && span.uncompressed_size != 0;
  };
  for (wire::Field field; !has_all() && reader.next(field);) {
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
