#pragma once

#include <string>
#include <vector>

#include "source/rrd/frame.h"
#include "source/rrd/table.h"

namespace tailrace::source::rrd {

/// One of Rerun's chunks, in our terms.
struct Batch {
  std::string id;  ///< Empty if it has none.
  std::string entity;
  /// The rows that write a component other than a clear, as join() orders them. Fields are by name.
  Table table;
  std::vector<Clear> clears;
  std::vector<std::string> omissions;  ///< What of it is not in the table, and why.
  uint64_t row_count = 0;              ///< In the file.
};

/// Validates a chunk's Arrow data, and converts it. Its rows arrive from `first_arrival` on.
Result<Batch> read_batch(const Frame& frame, uint64_t first_arrival);

}  // namespace tailrace::source::rrd
