#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/bytes.h"
#include "base/time.h"
#include "tailrace/element_type.h"

namespace tailrace::views {

inline constexpr size_t max_bins = 256;

/// Of the finite values in an array. If there is none, all is zero or empty.
struct Distribution {
  uint64_t count = 0;
  double least = 0;
  double greatest = 0;
  double mean = 0;
  double bin_width = 0;  ///< A whole number for integers, so that all bins span as many values.
  /// Bin `i` starts at `least + i * bin_width`. The last one includes `greatest`.
  std::vector<uint64_t> histogram;
};

/// Of one message.
struct Distributions {
  std::optional<Time> time;  ///< Nothing if it is static.
  std::vector<Distribution> channels;

  size_t bytes() const;
};

/// One for each channel. `data` holds an element of each channel in turn.
std::vector<Distribution> distributions(ElementType type, Bytes data, size_t channels);

}  // namespace tailrace::views
