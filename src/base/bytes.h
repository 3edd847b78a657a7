#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace tailrace {

static_assert(std::endian::native == std::endian::little, "Tailrace needs a little-endian CPU");

/// A view of bytes that something else owns.
using Bytes = std::span<const std::byte>;

inline Bytes to_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view to_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Reads a little-endian value at any alignment.
template <typename T>
  requires std::is_trivially_copyable_v<T>
T load(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

/// Owned bytes that grow without being zeroed first.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept;

  std::byte* data() { return data_.get(); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Bytes bytes() const { return {data_.get(), size_}; }

  /// Adds `count` bytes of any value at the end, and returns them. Invalidates earlier views.
  std::span<std::byte> extend(size_t count) {
    if (count > capacity_ - size_) grow(count);
    size_ += count;
    return {data_.get() + size_ - count, count};
  }
  void append(Bytes bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()).data(), bytes.data(), bytes.size());
  }
  /// Appends a value's little-endian bytes.
  template <typename T>
    requires std::is_trivially_copyable_v<T>
  void put(const T& value) {
    std::memcpy(extend(sizeof value).data(), &value, sizeof value);
  }
  /// Keeps the first `size` bytes, and the memory.
  void truncate(size_t size) { size_ = size; }
  void clear() { size_ = 0; }
  /// Removes the first `count` bytes.
  void erase_front(size_t count);

 private:
  void grow(size_t extra);

  std::unique_ptr<std::byte[]> data_;  // NOLINT(modernize-avoid-c-arrays)
  size_t size_ = 0;
  size_t capacity_ = 0;
};

/// Continues the CRC-32 `crc` over `bytes`.
uint32_t crc32(Bytes bytes, uint32_t crc = 0);

}  // namespace tailrace
