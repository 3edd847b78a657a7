#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "tailrace/status.h"

namespace tailrace::detail {

/// Owns pages of memory, which may be a file's.
class Mapping {
 public:
  using Unmap = std::function<void(std::span<std::byte>)>;

  /// Zeroed. Touches every page now, so that no log call has to.
  static Result<Mapping> anonymous(size_t size);

  Mapping() = default;
  Mapping(std::span<std::byte> bytes, uint64_t offset, Unmap unmap)
      : bytes_(bytes), offset_(offset), unmap_(std::move(unmap)) {}
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  std::span<std::byte> bytes() const { return bytes_; }
  /// In its file, if it has one.
  uint64_t offset() const { return offset_; }

 private:
  std::span<std::byte> bytes_;
  uint64_t offset_ = 0;
  Unmap unmap_;
};

/// Takes the faults that writing to these bytes would, and changes none of them.
void prepare_to_write(std::span<std::byte> bytes);

}  // namespace tailrace::detail
