#pragma once

#include <atomic>
#include <cstdint>

#include "base/prefetch.h"
#include "log/frame.h"
#include "log/mapping.h"

namespace tailrace::detail {

/// A fixed queue of records, each in one piece, from one writing thread to one reading thread at a
/// time. It holds plain bytes, so that it can outlive its process in a file.
///
/// Each side stores its position with release and loads the other's with acquire. So the reader
/// sees the bytes below the write position, and the writer reuses none that are still needed.
class Ring {
 public:
  /// `capacity` is a power of two.
  static size_t memory_for(size_t capacity) { return capacity + sizeof(RingPositions); }

  Ring(Mapping memory, size_t capacity);

  size_t capacity() const { return bytes_.size(); }

  /// Returns the memory to the system. The writer may go on, but nothing may be read again.
  void discard();

  // The writer's side.

  /// Space for a record, or null if it would leave less than `spare` bytes free.
  std::byte* reserve(size_t size, size_t spare) {
    const size_t footprint = RecordPrefix::footprint(size);
    const size_t tail = capacity() - offset_of(staged_);
    const size_t skipped = footprint <= tail ? 0 : tail;
    if (!has_room(skipped + footprint + spare)) return nullptr;
    if (skipped > 0) prefix_at(staged_).size = RecordPrefix::wrap_mark;
    reserved_end_ = staged_ + skipped + footprint;
    reserved_ = &prefix_at(staged_ + skipped);
    reserved_->size = static_cast<uint32_t>(size);
    return record_after(*reserved_).data();
  }
  /// Stores the check of the record that was reserved last.
  void seal() { reserved_->check = check_of(record_after(*reserved_), reserved_end_); }
  /// Hands the reader that record.
  void publish() {
    staged_ = reserved_end_;
    written().store(staged_, std::memory_order_release);
    prefetch_to_write(bytes_.data(), offset_of(staged_ + look_ahead));
    prefetch_to_write(bytes_.data(), offset_of(staged_ + look_ahead + cache_line));
  }
  /// Whether it is over a quarter full. Since asking slows the reader down, this looks only once
  /// for each sixteenth that is written, and says no in between.
  bool is_filling_up() {
    if (staged_ < next_look_) return false;
    next_look_ = staged_ + capacity() / 16;
    return !has_room(capacity() / 4 * 3);
  }

  // The reader's side.

  /// The oldest record that is not taken, valid until it is released. Empty if there is none.
  std::span<std::byte> front() {
    if (taken_ == known_written_) known_written_ = written().load(std::memory_order_acquire);
    if (taken_ == known_written_) return {};
    if (known_written_ - taken_ > 2 * look_ahead) {
      __builtin_prefetch(&bytes_[offset_of(taken_ + look_ahead)]);
      __builtin_prefetch(&bytes_[offset_of(taken_ + look_ahead + cache_line)]);
    }
    if (prefix_at(taken_).size == RecordPrefix::wrap_mark) taken_ += capacity() - offset_of(taken_);
    return record_after(prefix_at(taken_));
  }
  /// Goes past what front() gave.
  void take() { taken_ += RecordPrefix::footprint(prefix_at(taken_).size); }
  uint64_t taken() const { return taken_; }
  /// Lets the writer reuse what lies before `position`, which taken() once gave.
  void release(uint64_t position) { released().store(position, std::memory_order_release); }
  /// How many bytes are taken and not released.
  size_t held() const { return taken_ - released().load(std::memory_order_relaxed); }
  /// Takes the page faults that the writer would meet soon. A file's pages fault anew each time
  /// that the system has saved them.
  void prepare_ahead();

 private:
  static constexpr size_t look_ahead = 16 * cache_line;

  std::atomic_ref<uint64_t> written() const { return std::atomic_ref(positions_->written); }
  std::atomic_ref<uint64_t> released() const { return std::atomic_ref(positions_->released); }
  size_t offset_of(uint64_t position) const { return position & (capacity() - 1); }
  RecordPrefix& prefix_at(uint64_t position) const {
    return *reinterpret_cast<RecordPrefix*>(&bytes_[offset_of(position)]);
  }
  static std::span<std::byte> record_after(RecordPrefix& prefix) {
    return {reinterpret_cast<std::byte*>(&prefix + 1), prefix.size};
  }
  size_t known_room() const { return capacity() - (staged_ - known_released_); }
  /// Asks the reader only if it does not know of that much.
  bool has_room(size_t size) {
    if (known_room() < size) known_released_ = released().load(std::memory_order_acquire);
    return known_room() >= size;
  }

  const Mapping memory_;
  const std::span<std::byte> bytes_;
  RingPositions* const positions_;

  alignas(cache_line) uint64_t staged_ = 0;
  RecordPrefix* reserved_ = nullptr;
  uint64_t reserved_end_ = 0;
  uint64_t known_released_ = 0;
  uint64_t next_look_ = 0;

  alignas(cache_line) uint64_t taken_ = 0;
  uint64_t known_written_ = 0;
  uint64_t prepared_at_ = 0;
};

}  // namespace tailrace::detail
