#pragma once

#include <string>

#include "base/time.h"
#include "store/field_path.h"

namespace tailrace::views {

inline constexpr int64_t max_buckets = 8192;

/// One field over a range of time, as a plot asks for it.
struct SeriesQuery {
  std::string topic;
  store::FieldPath path;  ///< Starts with a top-level field's name.
  std::string timeline;
  TimeRange times;
  int64_t buckets = 1;     ///< How many pixels wide the plot is.
  size_t room = SIZE_MAX;  ///< The cache's budget, of which one query fills only a share.
};

}  // namespace tailrace::views
