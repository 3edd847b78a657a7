#pragma once

#include <array>
#include <atomic>
#include <memory>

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

/// A view of a message in a lane.
struct Frame {
  const FrameHeader* header = nullptr;  ///< Null if there is none.
  std::span<const TimelineStamp> stamps;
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

  /// Whether there is room for a message. The lane stays as it was until publish().
  bool reserve(std::span<const TimelineStamp> stamps, size_t size, Priority priority) {
    const size_t preamble = sizeof(FrameHeader) + stamps.size_bytes();
    const size_t spare = priority == Priority::high ? 0 : ring_->capacity() / 8;
    const bool in_parcel = preamble + size > ring_->max_record_size();
    if (in_parcel && !has_free_parcel(priority)) return false;
    std::byte* const frame = ring_->reserve(preamble + (in_parcel ? 0 : size), spare);
    if (frame == nullptr) return false;
    header_ = new (frame) FrameHeader;
    header_->stamp_count = static_cast<uint16_t>(stamps.size());
    header_->in_parcel = in_parcel_ = in_parcel;
    std::ranges::copy(stamps, reinterpret_cast<TimelineStamp*>(header_ + 1));
    payload_ = in_parcel ? prepare_parcel(size) : frame + preamble;
    return true;
  }
  // For the caller to fill in, after reserve().
  FrameHeader& header() { return *header_; }
  std::byte* payload() { return payload_; }

  void publish() {
    if (in_parcel_) ++parcels_sent_;
    ring_->publish();
  }
  /// Whether the reader should come now, rather than at its next flush.
  bool is_filling_up() { return in_parcel_ || ring_->is_filling_up(); }

  // The reader's side.

  /// The oldest message. Valid until pop().
  [[gnu::always_inline]] Frame front() {
    const Bytes record = ring_->front();
    if (record.empty()) return {};
    const auto* header = reinterpret_cast<const FrameHeader*>(record.data());
    const std::span stamps(reinterpret_cast<const TimelineStamp*>(header + 1), header->stamp_count);
    return {header, stamps,
            header->in_parcel ? parcels_[parcels_taken_ % max_parcels].bytes()
                              : record.subspan(sizeof *header + stamps.size_bytes())};
  }
  void pop(const Frame& frame) {
    if (frame.header->in_parcel) free_parcel();
    ring_->pop();
  }
  void discard() { ring_->discard(); }

  /// Set when its thread ends. The next new thread takes it over.
  std::atomic<bool> is_vacant = false;

 private:
  static constexpr size_t max_parcels = 8;

  bool has_free_parcel(Priority priority) const;
  std::byte* prepare_parcel(size_t size);
  void free_parcel();

  const std::unique_ptr<Ring> ring_;
  std::array<Buffer, max_parcels> parcels_;  ///< A queue, in the order of their frames.
  std::atomic<uint64_t> parcels_taken_ = 0;

  alignas(Ring) FrameHeader* header_ = nullptr;  // The writer's, so on a cache line of their own.
  std::byte* payload_ = nullptr;
  bool in_parcel_ = false;
  uint64_t parcels_sent_ = 0;
};

}  // namespace tailrace::detail
