#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

#include "log/ring.h"

namespace tailrace::detail {

class Journal;

/// How much of a lane a message may use up.
enum class Priority { ordinary, high };

/// One thread's way into one recording.
///
/// In a journal it holds each message until release(), and has twice the room for that.
class Lane {
 public:
  /// With the header, they are a record that the smallest ring takes.
  static constexpr size_t max_stamps = 64;

  /// A place between two messages.
  struct Position {
    uint64_t bytes = 0;
    uint64_t parcels = 0;
  };

  /// Rounds `ring_bytes` up to a power of two. `journal` may be null.
  static Result<std::shared_ptr<Lane>> create(size_t ring_bytes, std::shared_ptr<Journal> journal);
  Lane(Mapping memory, size_t capacity, size_t room, std::shared_ptr<Journal> journal)
      : journal_(std::move(journal)), room_(room), ring_(std::move(memory), capacity) {}

  const Journal* journal() const { return journal_.get(); }

  // The writer's side.

  /// Whether there is room for a message. The lane stays as it was until publish().
  bool reserve(std::span<const TimelineStamp> stamps, size_t size, Priority priority) {
    const size_t preamble = sizeof(FrameHeader) + stamps.size_bytes();
    const size_t spare = priority == Priority::high ? 0 : room_ / 8;
    // An empty ring has room for a third, wherever it stands, and an eighth to spare.
    const bool in_parcel = preamble + size > room_ / 3;
    if (in_parcel && !has_free_parcel(priority)) return false;
    std::byte* const frame =
        ring_.reserve(preamble + (in_parcel ? sizeof(ParcelPlace) : size), spare);
    if (frame == nullptr) return false;
    header_ = new (frame) FrameHeader;
    header_->sequence = 0;
    header_->stamp_count = static_cast<uint16_t>(stamps.size());
    header_->in_parcel = in_parcel ? 1 : 0;
    in_parcel_ = in_parcel;
    std::ranges::copy(stamps, reinterpret_cast<TimelineStamp*>(header_ + 1));
    payload_ = in_parcel ? prepare_parcel(size) : frame + preamble;
    return true;
  }
  // For the caller to fill in, after reserve().
  FrameHeader& header() { return *header_; }
  std::byte* payload() { return payload_; }

  void publish() {
    if (in_parcel_) send_parcel();
    if (journal_) ring_.seal();
    ring_.publish();
  }
  /// Whether the reader should come now, rather than at its next flush.
  bool is_filling_up() { return in_parcel_ || ring_.is_filling_up(); }

  // The reader's side.

  /// The oldest message. Valid until pop().
  [[gnu::always_inline]] Frame front() {
    const std::span<std::byte> record = ring_.front();
    if (record.empty()) return {};
    auto* const header = reinterpret_cast<FrameHeader*>(record.data());
    const std::span stamps(reinterpret_cast<const TimelineStamp*>(header + 1), header->stamp_count);
    return {header, stamps,
            header->in_parcel != 0 ? parcels_[parcels_taken_ % max_parcels].payload
                                   : record.subspan(sizeof *header + stamps.size_bytes())};
  }
  void pop(const Frame& frame) {
    const bool was_parcel = frame.header->in_parcel != 0;
    ring_.take();
    if (was_parcel) ++parcels_taken_;
    if (journal_) return;
    if (was_parcel) free_parcels(parcels_taken_);
    ring_.release(ring_.taken());
  }
  Position position() const { return {ring_.taken(), parcels_taken_}; }
  /// Frees the messages before it.
  void release(Position position);
  /// Whether it holds so many that its writer has less room than it would without a journal.
  bool is_crowded() const;
  void prepare_ahead() { ring_.prepare_ahead(); }
  void discard() { ring_.discard(); }

  /// Set when its thread ends or leaves it. The next new thread takes it over.
  std::atomic<bool> is_vacant = false;
  /// The recording's journal is another by now, so its thread is to take a new lane.
  std::atomic<bool> is_outdated = false;

 private:
  static constexpr size_t max_parcels = 8;
  static constexpr size_t max_held_parcels = 2;

  struct Parcel {
    std::span<std::byte> payload;  ///< In one of these two.
    Buffer on_heap;
    Mapping in_journal;
  };

  bool has_free_parcel(Priority priority) const;
  std::byte* prepare_parcel(size_t size);
  void send_parcel();
  void free_parcels(uint64_t end);

  const std::shared_ptr<Journal> journal_;
  const size_t room_;
  Ring ring_;
  std::array<Parcel, max_parcels> parcels_;  ///< A queue, in the order of their frames.
  uint64_t parcels_taken_ = 0;
  std::atomic<uint64_t> parcels_freed_ = 0;

  alignas(Ring) FrameHeader* header_ = nullptr;  // The writer's, so on a cache line of their own.
  std::byte* payload_ = nullptr;
  bool in_parcel_ = false;
  uint64_t parcels_sent_ = 0;
};

}  // namespace tailrace::detail
