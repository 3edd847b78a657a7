#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "base/bytes.h"
#include "tailrace/status.h"

namespace tailrace::detail {

/// A fixed queue of records, each in one piece, from one writing thread to one reading thread at a
/// time. It holds plain bytes: each record's size and then the record, padded to 8 bytes.
///
/// Each side stores its position with release and loads the other's with acquire. So the reader
/// sees the bytes below the write position, and the writer reuses none that are still being read.
class Ring {
 public:
  /// Rounds `capacity` up to a power of two. Touches every page now, so that no log call has to.
  static Result<std::unique_ptr<Ring>> create(size_t capacity);
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring();

  size_t capacity() const { return bytes_.size(); }
  /// An empty ring has room for this, wherever it stands, and an eighth to spare.
  size_t max_record_size() const { return capacity() / 3; }

  /// Returns the memory to the system. The writer may go on, but nothing may be read again.
  void discard();

  // The writer's side.

  /// Space for a record, or null if it would leave less than `spare` bytes free.
  std::byte* reserve(size_t size, size_t spare) {
    const size_t tail = capacity() - offset_of(staged_);
    const size_t skipped = footprint(size) <= tail ? 0 : tail;
    if (!has_room(skipped + footprint(size) + spare)) return nullptr;
    if (skipped > 0) store_size(staged_, wrap_mark);
    reserved_end_ = staged_ + skipped + footprint(size);
    return store_size(staged_ + skipped, size);
  }
  /// Hands the reader the record that was reserved last.
  void publish() {
    staged_ = reserved_end_;
    written_.store(staged_, std::memory_order_release);
    // The reader had these lines last, and a store to one would hold up the call that makes it.
    prefetch_to_write(staged_ + look_ahead);
    prefetch_to_write(staged_ + look_ahead + cache_line);
  }
  /// Whether it is over a quarter full. Since asking slows the reader down, this looks only once
  /// for each sixteenth that is written, and says no in between.
  bool is_filling_up() {
    if (staged_ < next_look_) return false;
    next_look_ = staged_ + capacity() / 16;
    return !has_room(capacity() / 4 * 3);
  }

  // The reader's side.

  /// The oldest record, valid until pop(). Empty if there is none.
  Bytes front() {
    if (next_ == known_written_) known_written_ = written_.load(std::memory_order_acquire);
    if (next_ == known_written_) return {};
    if (known_written_ - next_ > 2 * look_ahead) {
      __builtin_prefetch(&bytes_[offset_of(next_ + look_ahead)]);
      __builtin_prefetch(&bytes_[offset_of(next_ + look_ahead + cache_line)]);
    }
    if (size_at(next_) == wrap_mark) next_ += capacity() - offset_of(next_);
    return bytes_.subspan(offset_of(next_) + sizeof(Size), size_at(next_));
  }
  /// Removes what front() gave.
  void pop() {
    next_ += footprint(size_at(next_));
    read_.store(next_, std::memory_order_release);
  }

 private:
  using Size = uint64_t;
  /// In place of a size: the next record is at the ring's start.
  static constexpr Size wrap_mark = UINT64_MAX;
  static constexpr size_t cache_line = 64;
  static constexpr size_t look_ahead = 16 * cache_line;

  explicit Ring(std::span<std::byte> bytes) : bytes_(bytes) {}

  static size_t footprint(size_t size) { return sizeof(Size) + (size + 7) / 8 * 8; }
  size_t offset_of(uint64_t position) const { return position & (capacity() - 1); }
  void prefetch_to_write(uint64_t position) const {
#ifdef __x86_64__
    // The builtin only reads, unless the whole program is built for newer processors.
    asm("prefetchw %0" : : "m"(bytes_[offset_of(position)]));
#else
    __builtin_prefetch(&bytes_[offset_of(position)], 1);
#endif
  }
  size_t known_room() const { return capacity() - (staged_ - known_read_); }
  /// Asks the reader only if it does not know of that much.
  bool has_room(size_t size) {
    if (known_room() < size) known_read_ = read_.load(std::memory_order_acquire);
    return known_room() >= size;
  }
  Size size_at(uint64_t position) const { return load<Size>(&bytes_[offset_of(position)]); }
  /// Returns where the record goes.
  std::byte* store_size(uint64_t position, Size size) {
    std::byte* at = &bytes_[offset_of(position)];
    std::memcpy(at, &size, sizeof size);
    return at + sizeof size;
  }

  const std::span<std::byte> bytes_;

  alignas(cache_line) std::atomic<uint64_t> written_ = 0;
  uint64_t staged_ = 0;
  uint64_t reserved_end_ = 0;
  uint64_t known_read_ = 0;
  uint64_t next_look_ = 0;

  alignas(cache_line) std::atomic<uint64_t> read_ = 0;
  uint64_t next_ = 0;
  uint64_t known_written_ = 0;
};

}  // namespace tailrace::detail
