#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

#include "base/bytes.h"

namespace tailrace::detail {

/// A fixed queue of plain bytes, from one writing thread to one reading thread at a time.
///
/// Each side stores its position with release and loads the other's with acquire. So the reader
/// sees the bytes below the write position, and the writer reuses none that are still being read.
class Ring {
 public:
  /// Touches every page now, so that no log call has to.
  explicit Ring(size_t capacity) : bytes_(std::bit_ceil(capacity)) {}

  size_t capacity() const { return bytes_.size(); }

  // The writer's side.

  /// How many bytes fit. Asks the reader only if it knows of fewer than `wanted`.
  size_t room(size_t wanted) {
    if (known_room() < wanted) known_read_ = read_.load(std::memory_order_acquire);
    return known_room();
  }
  /// There must be room. The reader sees the bytes after publish().
  void put(Bytes bytes) {
    const size_t at = staged_ & (capacity() - 1);
    const size_t before_wrap = std::min(bytes.size(), capacity() - at);
    std::copy_n(bytes.data(), before_wrap, bytes_.data() + at);
    std::copy_n(bytes.data() + before_wrap, bytes.size() - before_wrap, bytes_.data());
    staged_ += bytes.size();
  }
  void publish() { written_.store(staged_, std::memory_order_release); }

  // The reader's side.

  /// The unread bytes that lie in one piece. Asks the writer only if it knows of fewer than
  /// `wanted`.
  Bytes readable(size_t wanted) {
    const uint64_t read = read_.load(std::memory_order_relaxed);
    if (known_written_ - read < wanted) known_written_ = written_.load(std::memory_order_acquire);
    const size_t at = read & (capacity() - 1);
    return Bytes(bytes_).subspan(at, std::min<uint64_t>(known_written_ - read, capacity() - at));
  }
  void consume(size_t count) {
    read_.store(read_.load(std::memory_order_relaxed) + count, std::memory_order_release);
  }

 private:
  static constexpr size_t cache_line = 64;

  size_t known_room() const { return capacity() - (staged_ - known_read_); }

  std::vector<std::byte> bytes_;
  alignas(cache_line) std::atomic<uint64_t> written_ = 0;
  uint64_t staged_ = 0;
  uint64_t known_read_ = 0;
  alignas(cache_line) std::atomic<uint64_t> read_ = 0;
  uint64_t known_written_ = 0;
};

}  // namespace tailrace::detail
