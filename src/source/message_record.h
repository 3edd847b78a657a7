#pragma once

#include "mcap/records.h"
#include "source/channel_table.h"

/// For the loops that run once for each message of a file.
namespace tailrace::source {

inline constexpr size_t message_header_size = 22;

/// `body` must have at least a header.
[[gnu::always_inline]] inline mcap::Message read_message(Bytes body) {
  const std::byte* at = body.data();
  return {load<uint16_t>(at),
          load<uint32_t>(at + 2),
          load<uint64_t>(at + 6),
          load<uint64_t>(at + 14),
          {body.subspan(message_header_size)}};
}

/// Each record's place depends on the last, and most of a chunk has left the nearest cache.
[[gnu::always_inline]] inline void prefetch_after(Bytes body) {
  constexpr size_t records_ahead = 24;
  __builtin_prefetch(body.data() + records_ahead * (mcap::record_prefix_size + body.size()));
}

/// Of a message that no run describes. `origin` is its file's.
[[gnu::always_inline]] inline RowId plain_id(const Binding& binding, const mcap::Message& message,
                                             uint64_t origin, uint64_t arrival) {
  const auto log_time = static_cast<Time>(message.log_time);
  const mcap::ChannelTag* own = binding.own_tag();
  return own ? RowId{log_time, own->writer, message.sequence} : RowId{log_time, origin, arrival};
}

}  // namespace tailrace::source
