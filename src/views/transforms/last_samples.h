#pragma once

#include "views/transforms/track.h"

namespace tailrace::views::transforms {

/// The last sample of each name at or before a time, unless it is cleared. Static rows count, with
/// the least time, and hide the others. Fails if the answer may have been collected.
///
/// The store's state_at() gives the same, but reads the whole past once, which a day of /tf makes
/// too slow. This reads the topic's opening, which is all of most recordings, and what is within
/// reach of `at`, both in cached tiles. So it misses a name that occurs only between the two.
Result<Samples> last_samples(Track& track, Time at);

}  // namespace tailrace::views::transforms
