#pragma once

#include <algorithm>
#include <string>

#include "base/text.h"

namespace tailrace::metrics {

/// SQL that bounds the temporary files of a DuckDB with this much memory. A view's SQL is trusted,
/// but whoever asks chooses the dimensions, and DuckDB's own bound is nine tenths of the disk.
inline std::string limit_spilling(size_t memory_bytes) {
  const size_t bytes = std::max(4 * memory_bytes, size_t{4} << 30);
  return concat("SET max_temp_directory_size = '", bytes, "B'");
}

}  // namespace tailrace::metrics
