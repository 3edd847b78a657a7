#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/file.h"

namespace tailrace {

/// Bytes that are appended for days and read once. All but the last few wait in a scratch file; or
/// in memory, for as long as that cannot be written.
class SpillBuffer {
 public:
  explicit SpillBuffer(std::string folder) : folder_(std::move(folder)) {}

  uint64_t size() const { return spilled_ + tail_.size(); }
  void append(Bytes bytes);
  /// Gives all the bytes to `take`, a piece at a time.
  Status read(const std::function<Status(Bytes)>& take) const;

 private:
  static constexpr size_t piece_size = size_t{1} << 18;

  Status spill();

  std::string folder_;
  std::unique_ptr<ScratchFile> file_;
  uint64_t spilled_ = 0;
  Buffer tail_;
  size_t spill_at_ = piece_size;
};

}  // namespace tailrace
