#include "store/packed_ints.h"

#include <algorithm>
#include <bit>

namespace tailrace::store {
namespace {

struct Line {
  uint64_t base = 0;
  uint64_t step = 0;
  size_t width = 0;
};

/// The highest line with this step that no value is below.
Line fit(std::span<const uint64_t> values, uint64_t step) {
  int64_t lowest = 0;
  int64_t highest = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const auto distance = static_cast<int64_t>(values[i] - values[0] - step * i);
    lowest = std::min(lowest, distance);
    highest = std::max(highest, distance);
  }
  const uint64_t spread = static_cast<uint64_t>(highest) - lowest;
  return {values[0] + lowest, step, static_cast<size_t>(std::bit_width(spread) + 7) / 8};
}

}  // namespace

PackedInts::PackedInts(std::span<const uint64_t> values) {
  if (values.empty()) return;
  const auto rise = static_cast<int64_t>(values.back() - values.front());
  Line line = fit(values, rise / std::max<int64_t>(std::ssize(values) - 1, 1));
  if (line.width > 0 && line.step != 0) {
    line = std::ranges::min(line, fit(values, 0), {}, &Line::width);
  }
  base_ = line.base;
  step_ = line.step;
  width_ = line.width;
  if (width_ == 0) return;
  distances_.resize((values.size() - 1) * width_ + sizeof(uint64_t));
  for (size_t i = 0; i < values.size(); ++i) {
    const uint64_t distance = values[i] - base_ - step_ * i;
    std::memcpy(&distances_[i * width_], &distance, sizeof distance);
  }
}

}  // namespace tailrace::store
