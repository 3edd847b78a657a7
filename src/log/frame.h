#pragma once

#include <cstdint>
#include <span>

#include "base/bytes.h"
#include "base/time.h"

/// How messages lie in a ring. A crash journal stores them so: see docs/journal.md before changing
/// anything here.
namespace tailrace::detail {

/// Follows a ring's bytes. Each counts bytes from the ring's first use, and never wraps.
struct RingPositions {
  alignas(64) uint64_t written = 0;
  alignas(64) uint64_t released = 0;
};

/// Comes before each record of a ring, which is then padded to 8 bytes.
struct RecordPrefix {
  /// In place of a size: the next record is at the ring's start.
  static constexpr uint32_t wrap_mark = UINT32_MAX;
  static constexpr size_t footprint(size_t size) { return 8 + (size + 7) / 8 * 8; }

  uint32_t size;
  uint32_t check;  ///< Only in a journal: see check_of().
};

/// A message's record is this header, its TimelineStamps, and its payload or ParcelPlace. It names
/// what the Registry holds by number.
struct FrameHeader {
  static constexpr uint32_t is_numbered = uint32_t{1} << 31;

  /// 0, until in a journal the collector stores the low bits of its number, with `is_numbered`.
  uint32_t sequence;
  uint32_t stream;
  Time order;
  Time log_time;
  Time publish_time;
  Time lifetime;       ///< 0 for no end.
  uint64_t key;        ///< As mcap::Row's. Of a clear, its ClearTarget.
  uint32_t field_set;  ///< 0 for a whole row.
  uint16_t stamp_count;
  uint8_t has_own_time;  ///< The caller gave the log time, which may be a simulation's.
  uint8_t in_parcel;     ///< The payload is too large for the ring, and travels beside it.
};

struct TimelineStamp {
  uint64_t timeline;
  Time time;
};

/// Where a journal has a payload that is too large for the ring.
struct ParcelPlace {
  uint64_t offset;  ///< 0 if it has not.
  uint32_t size;
  uint32_t crc;
};

static_assert(sizeof(RingPositions) == 128 && sizeof(FrameHeader) == 56 &&
              sizeof(TimelineStamp) == 16 && sizeof(ParcelPlace) == 16);

/// After a loss of power, a journal's pages are of different ages. This tells a frame that is
/// whole, and that ends at the position `end` and not a lap earlier.
inline uint32_t check_of(Bytes frame, uint64_t end) {
  return crc32(frame.subspan(sizeof FrameHeader::sequence), static_cast<uint32_t>(end / 8));
}

/// A view of a message in a lane.
struct Frame {
  FrameHeader* header = nullptr;  ///< Null if there is none.
  std::span<const TimelineStamp> stamps;
  Bytes payload;
};

}  // namespace tailrace::detail
