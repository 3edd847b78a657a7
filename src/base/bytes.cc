#include "base/bytes.h"

#include <libdeflate.h>

#include <algorithm>
#include <utility>

namespace tailrace {

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  data_ = std::move(other.data_);
  size_ = std::exchange(other.size_, 0);
  capacity_ = std::exchange(other.capacity_, 0);
  return *this;
}

void Buffer::grow(size_t extra) {
  const size_t capacity = std::max(size_ + extra, 2 * capacity_);
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  auto larger = std::make_unique_for_overwrite<std::byte[]>(capacity);
  std::copy_n(data_.get(), size_, larger.get());
  data_ = std::move(larger);
  capacity_ = capacity;
}

void Buffer::erase_front(size_t count) {
  size_ -= count;
  if (size_ > 0 && count > 0) std::memmove(data(), data() + count, size_);
}

uint32_t crc32(Bytes bytes, uint32_t crc) {
  // Given a null pointer, libdeflate returns its initial value, not `crc`.
  return bytes.empty() ? crc : libdeflate_crc32(crc, bytes.data(), bytes.size());
}

}  // namespace tailrace
