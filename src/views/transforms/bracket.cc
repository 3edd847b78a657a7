#include "views/transforms/bracket.h"

#include <algorithm>
#include <cmath>

namespace tailrace::views::transforms {
namespace {

/// Stamps that fall back by more than this were not reordered: a simulation or a bag restarted.
constexpr double most_disorder = 1e9;
/// How many samples on each side of a bracket are checked for having been logged out of order.
constexpr int most_displaced = 2;
/// No recording is this long, but simulated time is this far from the time of day.
constexpr double clock_distance = 365 * 86'400e9;

/// Without overflow, and without the rounding of two times of day that are near each other.
double difference(Time a, Time b) { return static_cast<double>(saturating_subtract(a, b)); }

Time stamp_of(const Sample& sample) { return sample.stamp.value_or(0); }

/// The next sample of a name in one direction, if it is within reach and short of `limit`.
Result<std::optional<Sample>> next_from(Track& track, std::string_view name, const Position& from,
                                        Direction direction, const Position& limit) {
  const Time reach = track.reach(from.time(), direction);
  return track.nearest(name, from,
                       direction == Direction::later ? std::min(limit, Position::after(reach))
                                                     : std::max(limit, Position::before(reach)));
}

Position end_in(Direction direction) {
  return direction == Direction::later ? Position::after(max_time) : Position::before(min_time);
}

/// Looks for where the stamps of a name pass a given one, starting from one sample. Stamps mostly
/// rise evenly with time, so it steps a little and then jumps to where they should pass.
class Search {
 public:
  Search(Track& track, const Sample& start, Time stamp)
      : track_(track),
        start_(start),
        stamp_(stamp),
        direction_(stamp_of(start) <= stamp ? Direction::later : Direction::earlier),
        near_(start),
        limit_(end_in(direction_)) {}

  Result<Bracket> run() && {
    for (int round = 0;; ++round) {
      for (int step = 0; step < steps_in_round; ++step) {
        TR_ASSIGN(const bool goes_on, probe(near_.position));
        if (!goes_on) return finish();
      }
      if (const std::optional<Position> landing = plan_jump(round))
        TR_TRY(probe(*landing).status());
    }
  }

 private:
  static constexpr int steps_in_round = 3;

  bool is_later() const { return direction_ == Direction::later; }
  /// How far `a` is beyond `b`, in the direction of the search.
  double beyond(Time a, Time b) const { return is_later() ? difference(a, b) : difference(b, a); }

  /// Takes in the first sample beyond `from`. Returns whether that is still short of the stamp.
  Result<bool> probe(Position from) {
    TR_ASSIGN(std::optional<Sample> found,
              next_from(track_, start_.name, from, direction_, limit_));
    const bool is_of_this_run =
        found && beyond(stamp_of(*found), stamp_of(near_)) >= -most_disorder;
    if (is_of_this_run && (stamp_of(*found) <= stamp_) == is_later()) {
      near_ = *std::move(found);
      return true;
    }
    if (is_of_this_run) far_ = std::move(found);
    limit_ = from;
    return false;
  }

  /// Nothing if only steps can get on, since the samples left have one time.
  std::optional<Position> plan_jump(int round) {
    const Time here = near_.position.time();
    const TimeRange held = track_.chunks().bounds();
    const Time end = std::clamp(limit_.time(), held.min, held.max);
    const double room = beyond(end, here);
    if (room < 2) return std::nullopt;

    const Sample& other = far_ ? *far_ : start_;
    const double rate = std::abs(difference(other.position.time(), here)) /
                        std::max(std::abs(difference(stamp_of(other), stamp_of(near_))), 1.0);
    double distance = beyond(stamp_, stamp_of(near_)) * rate;
    // Where the guesses keep falling short, as while a simulation is paused, they grow.
    if (!far_ && round > 1) distance = std::ldexp(distance + period_, std::min(round, 64));
    // A landing just short of the stamp leaves the rest to the steps.
    if (round == 0) period_ = beyond(here, start_.position.time()) / steps_in_round;
    distance = std::min(distance, room) - 2 * period_;
    const bool is_bounded = limit_ != end_in(direction_);
    if (is_bounded && round >= 2 && round % 2 == 0) distance = room / 2;
    if (distance < 1) return std::nullopt;

    const auto jump = std::min(
        static_cast<Time>(std::min(distance, 0x1p62)),
        (is_later() ? saturating_subtract(end, here) : saturating_subtract(here, end)) - 1);
    return is_later() ? Position::before(here + jump) : Position::after(here - jump);
  }

  Result<Bracket> finish() {
    if (!far_) return Bracket{std::move(near_)};
    Sample& before = is_later() ? near_ : *far_;
    Sample& after = is_later() ? *far_ : near_;
    for (auto [from, direction] : {std::pair(before.position, Direction::earlier),
                                   std::pair(after.position, Direction::later)}) {
      for (int i = 0; i < most_displaced; ++i) {
        TR_ASSIGN(const std::optional<Sample> found,
                  next_from(track_, start_.name, from, direction, end_in(direction)));
        if (!found) break;
        from = found->position;
        if (found->stamp > before.stamp && found->stamp < after.stamp)
          (found->stamp <= stamp_ ? before : after) = *found;
      }
    }
    const double fraction =
        difference(stamp_, stamp_of(before)) / difference(stamp_of(after), stamp_of(before));
    return Bracket{std::move(before), std::move(after), fraction};
  }

  Track& track_;
  const Sample& start_;
  const Time stamp_;
  const Direction direction_;
  Sample near_;                ///< The furthest that is known to be short of the stamp.
  std::optional<Sample> far_;  ///< The nearest that is known to be past it.
  Position limit_;             ///< The samples between `near_` and this are still to be looked at.
  double period_ = 0;          ///< Between two samples, on the timeline.
};

}  // namespace

Status Strand::look_ahead() {
  if (has_looked_ahead_) return {};
  if (cursor_ <= track_->reach(last_.position.time(), Direction::later)) {
    TR_ASSIGN(next_, next_from(*track_, last_.name, Position::after(cursor_), Direction::later,
                               end_in(Direction::later)));
  }
  has_looked_ahead_ = true;
  return {};
}

Result<Bracket> Strand::at_cursor() {
  if (is_static() || !last_.stamp) return Bracket{last_};
  TR_TRY(look_ahead());
  if (!next_ || difference(stamp_of(*next_), stamp_of(last_)) < -most_disorder)
    return Bracket{last_};
  const Time time = last_.position.time();
  return Bracket{last_, next_,
                 difference(cursor_, time) / difference(next_->position.time(), time)};
}

Result<Bracket> Strand::at_stamp(Time stamp) {
  if (is_static() || !last_.stamp) return Bracket{last_};
  if (std::abs(difference(stamp, *last_.stamp)) > clock_distance) return at_cursor();
  if (stamp >= *last_.stamp) {
    TR_TRY(look_ahead());
    if (!next_) return Bracket{last_};
    // A publisher that fills in no stamps.
    if (last_.stamp == 0 && next_->stamp == 0) return at_cursor();
  }
  return Search(*track_, last_, stamp).run();
}

}  // namespace tailrace::views::transforms
