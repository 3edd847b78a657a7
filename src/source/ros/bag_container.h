#pragma once

#include <memory>

#include "base/file.h"
#include "source/container.h"

namespace tailrace::source::ros {

/// Takes the messages out of a ROS 1 bag's records, between two offsets.
class BagContainer final : public Container {
 public:
  explicit BagContainer(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {}

  Result<Extract> extract(uint64_t begin, uint64_t end) const override;

 private:
  std::shared_ptr<const InputFile> file_;
};

}  // namespace tailrace::source::ros
