#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/time.h"
#include "mcap/identity.h"

/// The attachments in which the `tailrace` profile indexes identities and each timeline's bounds.
namespace tailrace::mcap {

inline constexpr std::string_view span_index_name = "tailrace.index";
inline constexpr std::string_view span_index_media_type = "application/x-protobuf";

/// Consecutive chunks, each of which holds the runs for its own messages.
struct Span {
  // Together these tell whether the chunks are still the ones that were indexed.
  uint64_t offset = 0;
  uint64_t end = 0;  ///< Of the last chunk's message indexes.
  uint64_t uncompressed_size = 0;

  // By channel id.
  std::map<uint16_t, std::vector<TimelineBounds>> bounds;
  std::map<uint16_t, IdentitySet> identities;
};

/// What a Span's maps hold, as lists that point into the index.
struct SpanEntries {
  struct Bounds {
    uint16_t channel_id = 0;
    std::string_view timeline;  ///< It may not be valid UTF-8.
    TimelineKind kind = TimelineKind::sequence;
    TimeRange range{0, 0};
  };
  struct Identities {
    uint16_t channel_id = 0;
    IdentityRange range;
  };

  std::vector<Bounds> bounds;
  std::vector<Identities> identities;

  void clear() {
    bounds.clear();
    identities.clear();
  }
};

/// A span whose entries are decoded on request, since a long file has millions of them.
struct EncodedSpan {
  // As Span's.
  uint64_t offset = 0;
  uint64_t end = 0;
  uint64_t uncompressed_size = 0;

  Bytes encoded;
  std::shared_ptr<const Buffer> owner;

  /// Appends to `entries`. False if one is malformed.
  bool list(SpanEntries& entries) const;
  /// Nothing if an entry is malformed.
  std::optional<Span> decode() const;
};

Buffer encode_spans(std::span<const Span> spans);
/// Empty for a malformed index or a later version: reading the chunks tells the same.
/// `attachment` lies in `owner`.
std::vector<EncodedSpan> find_spans(Bytes attachment, const std::shared_ptr<const Buffer>& owner);

}  // namespace tailrace::mcap
