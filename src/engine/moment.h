#pragma once

#include <string_view>

#include "base/time.h"

namespace tailrace::engine {

/// A time as a person gives it, which may count from a start that is not known yet.
struct Moment {
  Time time = 0;
  bool is_offset = false;

  /// `span` is what the sources cover on that timeline.
  Time within(TimeRange span) const {
    return is_offset && !span.empty() ? saturating_subtract(span.min, -time) : time;
  }
};

/// As parse_time(). An integer or a duration after a plus sign is an offset.
Result<Moment> parse_moment(std::string_view text);

}  // namespace tailrace::engine
