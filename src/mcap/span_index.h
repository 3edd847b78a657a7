#pragma once

#include <cstdint>
#include <map>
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

Buffer encode_spans(std::span<const Span> spans);
/// Empty for a malformed index or a later version: reading the chunks tells the same.
std::vector<Span> decode_spans(Bytes attachment);

}  // namespace tailrace::mcap
