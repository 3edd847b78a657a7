#pragma once

#include "views/transforms/track.h"

namespace tailrace::views::transforms {

/// The samples of one frame or joint on both sides of a moment.
struct Bracket {
  Sample before;
  std::optional<Sample> after;  ///< Nothing if `before` holds.
  double fraction = 0;          ///< Of the way from `before` to `after`.
};

/// One frame or joint as of a cursor, and its samples around that.
class Strand {
 public:
  /// `last` is the track's last sample of its name at `cursor`. With no track, it holds for all
  /// time, as does a sample with no stamp.
  Strand(Track* track, Sample last, Time cursor)
      : track_(track), last_(std::move(last)), cursor_(cursor) {}

  const Sample& last() const { return last_; }
  const Track* track() const { return track_; }
  bool is_static() const { return track_ == nullptr; }

  /// By the times of their rows.
  Result<Bracket> at_cursor();
  /// By their own stamps, also if they were logged after the cursor. Outside the stamps of this run
  /// of the clock, the nearest sample holds. For a stamp of another clock, as at the cursor.
  Result<Bracket> at_stamp(Time stamp);

 private:
  /// Finds `next_`, once.
  Status look_ahead();

  Track* track_;
  Sample last_;
  Time cursor_;
  bool has_looked_ahead_ = false;
  std::optional<Sample> next_;
};

}  // namespace tailrace::views::transforms
