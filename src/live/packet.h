#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/time.h"

namespace tailrace::live {

using Clock = std::chrono::steady_clock;

/// A WebSocket message, which all the clients that it is for share.
struct Packet {
  Bytes bytes;  ///< They lie right after it.
  bool is_text = false;

  // The rest is for a row, whose bytes are encode_row()'s.
  size_t payload_size = 0;
  Time log_time = 0;
  uint64_t serial = 0;  ///< Ascends as they are made.
  Clock::time_point made_at;
  uint32_t stream = 0;
  uint32_t keep = 0;  ///< This many of the last of its stream and key are never dropped.
  uint64_t key = 0;
  const std::vector<std::string>* fields = nullptr;
  bool is_video = false;
  bool is_replayed = false;  ///< It was retained, and is never dropped.

  Bytes payload() const { return bytes.last(payload_size); }
};
using PacketPtr = std::shared_ptr<const Packet>;

/// Its bytes are a copy of the two. It takes one allocation, which is most of what a row costs.
std::shared_ptr<Packet> make_packet(Bytes head, Bytes payload = {});
PacketPtr text_packet(std::string_view text);

}  // namespace tailrace::live
