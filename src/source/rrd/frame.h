#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "tailrace/status.h"

/// Rerun's .rrd format: a header, and then frames, each a kind, a length and a protobuf message.
namespace tailrace::source::rrd {

/// How a file of any version begins.
inline constexpr std::string_view magic = "RRF";
inline constexpr size_t header_size = 12;
inline constexpr size_t frame_header_size = 16;

/// The version of Rerun that a header names, such as "0.23.4". Fails if Tailrace cannot read what
/// follows. The first eight bytes are enough to refuse an old file.
Result<std::string> read_header(Bytes header);

enum class FrameKind : uint8_t { end, store_info, chunk, blueprint_activation };

struct StoreId {
  bool is_blueprint = false;
  std::string recording;
  std::string application;  ///< Before 0.25, only a store_info has it.
};

struct Frame {
  FrameKind kind = FrameKind::chunk;
  uint64_t offset = 0;  ///< Of its header.
  Buffer body;
  StoreId store;

  // Of a chunk.
  Bytes payload;  ///< In `body`.
  uint64_t compression = 0;
  uint64_t encoding = 0;
  uint64_t plain_size = 0;
};

/// Far more than the few numbers that follow a chunk's payload in its frame.
inline constexpr uint64_t longest_tail = 4096;

/// Whether a body of `length` bytes can begin with `start`, which may be any part of it. This tells
/// a damaged length from a frame that is still being written.
Status check_body_start(uint64_t length, Bytes start);

/// Of any kind but `end`.
Result<Frame> parse_frame(FrameKind kind, uint64_t offset, Buffer body);

/// A chunk's Arrow IPC stream.
Result<Buffer> unpack_payload(const Frame& frame);

}  // namespace tailrace::source::rrd
