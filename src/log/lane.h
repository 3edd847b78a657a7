#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>

#include "base/time.h"
#include "log/ring.h"

namespace tailrace::detail {

/// In a ring, a message is this header, its TimelineStamps, and its payload. It names what the
/// Registry holds by number.
struct FrameHeader {
  Time order;
  Time log_time;
  Time publish_time;
  Time lifetime;  ///< 0 for no end.
  uint64_t key;   ///< As mcap::Row's. Of a clear, its ClearTarget.
  uint32_t stream;
  uint32_t field_set;  ///< 0 for a whole row.
  uint16_t stamp_count;
  bool has_own_time;  ///< The caller gave the log time, which may be a simulation's.
  bool in_parcel;     ///< The payload is too large for the ring, and travels beside it.
};

struct TimelineStamp {
  uint64_t timeline;
  Time time;
};

struct Frame {
  FrameHeader header;
  Bytes stamps;
  Bytes payload;
};

/// How much of a lane a message may use up.
enum class Priority { ordinary, high };

/// One thread's way into one recording.
class Lane {
 public:
  /// With the header, they are a record that the smallest ring takes.
  static constexpr size_t max_stamps = 64;

  explicit Lane(std::unique_ptr<Ring> ring) : ring_(std::move(ring)) {}

  // The writer's side.

  /// Space for a message's payload, if there is any. The lane stays as it was until publish().
  std::optional<std::span<std::byte>> reserve(std::span<const TimelineStamp> stamps, size_t size,
                                              Priority priority) {
    const size_t preamble = sizeof(FrameHeader) + stamps.size_bytes();
    const size_t spare = priority == Priority::high ? 0 : ring_->capacity() / 8;
    in_parcel_ = preamble + size > ring_->max_record_size();
    if (in_parcel_ && !has_free_parcel(priority)) return std::nullopt;
    frame_ = ring_->reserve(preamble + (in_parcel_ ? 0 : size), spare);
    if (frame_ == nullptr) return std::nullopt;
    std::ranges::copy(std::as_bytes(stamps), frame_ + sizeof(FrameHeader));
    return in_parcel_ ? prepare_parcel(size) : std::span(frame_ + preamble, size);
  }
  void publish(FrameHeader header) {
    header.in_parcel = in_parcel_;
    std::memcpy(frame_, &header, sizeof header);
    if (in_parcel_) ++parcels_sent_;
    ring_->publish();
  }
  /// Whether the reader should come now, rather than at its next flush.
  bool is_filling_up() { return in_parcel_ || ring_->is_filling_up(); }

  // The reader's side.

  /// The oldest message. Valid until pop().
  std::optional<Frame> front();
  void pop(const Frame& frame);
  void discard() { ring_->discard(); }

  /// Set when its thread ends. The next new thread takes it over.
  std::atomic<bool> is_vacant = false;

 private:
  static constexpr size_t max_parcels = 8;

  bool has_free_parcel(Priority priority) const;
  std::span<std::byte> prepare_parcel(size_t size);

  const std::unique_ptr<Ring> ring_;
  std::array<Buffer, max_parcels> parcels_;  ///< A queue, in the order of their frames.
  std::atomic<uint64_t> parcels_taken_ = 0;

  alignas(Ring) std::byte* frame_ = nullptr;  // The writer's, so on a cache line of their own.
  bool in_parcel_ = false;
  uint64_t parcels_sent_ = 0;
};

}  // namespace tailrace::detail
