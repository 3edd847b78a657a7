#include "views/track.h"

#include <algorithm>
#include <map>
#include <queue>

#include "views/fix.h"
#include "views/pieces.h"
#include "views/room.h"

namespace tailrace::views {
namespace {

constexpr size_t piece_rows = 4096;
constexpr size_t outline_points = 1024;
/// Pieces are opened until they give this many points, of which the answer keeps the best.
constexpr size_t most_gathered = 8 * max_track_points;
constexpr double finest_metres = 1e-4;
constexpr double parts_of_extent = 2000;

/// The track in a piece of time.
struct Piece {
  TrackLine line;
  SpotBounds bounds;
  uint64_t fixes = 0;
  bool ends_broken = false;
  std::optional<Halves> halves;

  size_t bytes() const { return sizeof *this + heap_bytes(line.points); }
};
using PiecePtr = std::shared_ptr<const Piece>;

/// Puts fixes, breaks and pieces end to end.
class Joiner {
 public:
  void add_break() { joined_.ends_broken = true; }

  Status add(Time time, const FixCells& cells, size_t room) {
    const size_t count = cells.size();
    // Simplifying makes a copy.
    TR_TRY(check_room("the track's places",
                      saturating_product({2, joined_.fixes + count, sizeof(TrackPoint)}), room));
    if (count != 1) add_break();
    for (size_t index = 0; index < count; ++index) {
      const std::optional<Place> place = cells.place(index);
      if (place) {
        joined_.line.points.push_back({time, spot_of(*place), 0, joined_.ends_broken});
        joined_.bounds.include(joined_.line.points.back().spot);
        ++joined_.fixes;
      }
      joined_.ends_broken = !place || count > 1;
    }
    return {};
  }

  /// Leaves out the points that `tolerance` can do without.
  void add(const Piece& piece, double tolerance) {
    std::vector<TrackPoint>& points = joined_.line.points;
    const size_t first = points.size();
    append_heavier(piece.line.points, tolerance, points);
    if (first < points.size())
      points[first].is_after_break |= std::exchange(joined_.ends_broken, false);
    joined_.ends_broken |= piece.ends_broken;
    joined_.bounds.include(piece.bounds);
    joined_.fixes += piece.fixes;
  }

  Piece finish(double tolerance, size_t most_points, const Emphasis& emphasis = {}) && {
    joined_.line = simplify(joined_.line.points, tolerance, most_points, emphasis);
    return std::move(joined_);
  }

 private:
  Piece joined_;
};

/// The members of a run's rows that say where they are.
class FixReader {
 public:
  static Result<FixReader> of(const Run& run) {
    FixReader reader;
    if (!run.chunk->info().channel->fields().ok()) return reader;
    TR_ASSIGN(const Fields fields, run.chunk->fields());
    reader.field_ = position_field(fields);
    const auto open = [&](std::string_view field) -> Result<FieldValues> {
      if (reader.field_.empty() || !columns::find_field(fields, field)) return FieldValues();
      return FieldValues::of(*run.statics, *run.chunk, run.order->chunk_rows(), field);
    };
    TR_ASSIGN(reader.latitude_, open("latitude"));
    TR_ASSIGN(reader.longitude_, open("longitude"));
    TR_ASSIGN(reader.status_, open("status"));
    TR_ASSIGN(reader.positions_, open(FixCells::rerun_field));
    return reader;
  }

  /// As position_field().
  std::string_view field() const { return field_; }
  FixCells operator[](uint32_t row) const {
    return {latitude_[row], longitude_[row], status_[row], positions_[row]};
  }

 private:
  std::string_view field_;
  FieldValues latitude_;
  FieldValues longitude_;
  FieldValues status_;
  FieldValues positions_;
};

class Surveyor {
 public:
  explicit Surveyor(const TrackQuery& query)
      : source_{query.store, {query.topic}, query.timeline},
        identity_(source_.spell()),
        room_(query.room) {}

  /// With a bounded number of points.
  Result<PiecePtr> outline(cache::Scope& scope, TimeRange times) const {
    return scope.resolve<Piece>(key("track outline", times),
                                [&](cache::Scope& inner) { return draw_outline(inner, times); });
  }

  /// With all that matter. For a piece that has no halves.
  Result<PiecePtr> detail(cache::Scope& scope, TimeRange times) const {
    return scope.resolve<Piece>(key("track detail", times), [&](cache::Scope& inner) {
      return read(inner, times, max_track_points);
    });
  }

 private:
  cache::Key key(std::string_view function, TimeRange times) const {
    return {function, cache::spell(identity_, times.min, times.max)};
  }

  Result<Piece> draw_outline(cache::Scope& scope, TimeRange times) const {
    TR_ASSIGN(const std::optional<Halves> halves, halve(scope, source_, times, piece_rows));
    if (!halves) return read(scope, times, outline_points);
    Joiner joiner;
    double error = 0;
    for (const TimeRange half : {halves->early, halves->late}) {
      TR_ASSIGN(const PiecePtr piece, outline(scope, half));
      joiner.add(*piece, 0);
      error = std::max(error, piece->line.error);
    }
    Piece joined = std::move(joiner).finish(finest_metres, outline_points);
    joined.line.error += error;
    joined.halves = halves;
    return joined;
  }

  Result<Piece> read(cache::Scope& scope, TimeRange times, size_t most_points) const {
    TR_ASSIGN(const auto runs, find_runs(scope, source_, times));
    TR_ASSIGN(const store::RangeExtras extras,
              scope.range(source_.store, {source_.topics[0], "", source_.timeline, times},
                          [](const store::Slice&) { return Status(); }));
    std::vector<FixReader> readers;
    for (const Run& run : runs) {
      TR_TRY(scope.check_running());
      TR_ASSIGN(readers.emplace_back(), FixReader::of(run));
    }
    Joiner joiner;
    auto clear = extras.clears.begin();
    for (const auto& [index, places] : interleave(runs)) {
      const Run& run = runs[index];
      const FixReader& reader = readers[index];
      for (size_t place = places.begin; place < places.end; ++place) {
        const Time time = run.order->times()[place];
        for (; clear != extras.clears.end() && *clear <= time; ++clear) joiner.add_break();
        if (run.writes(place, reader.field()))
          TR_TRY(joiner.add(time, reader[run.order->row(place)], room_));
      }
    }
    if (clear != extras.clears.end()) joiner.add_break();
    return std::move(joiner).finish(finest_metres, most_points);
  }

  const RowSource source_;
  const std::string identity_;
  const size_t room_;
};

/// How closely the line must follow the fixes, in and out of the focus.
class Tolerance {
 public:
  Tolerance(const TrackQuery& query, const SpotBounds& whole)
      : outside_(std::max(finest_metres, whole.diagonal() / parts_of_extent)) {
    if (!query.focus) return;
    centre_ = spot_of(query.focus->centre);
    radius_ = query.focus->radius;
    inside_ = std::clamp(query.focus->tolerance, finest_metres, outside_);
  }

  double finest() const { return inside_; }
  double within(const SpotBounds& bounds) const {
    return bounds.distance_to(centre_) <= radius_ ? inside_ : outside_;
  }

 private:
  const double outside_;
  double inside_ = outside_;
  Spot centre_;
  double radius_ = 0;
};

/// The pieces that cover all time. Those that stray most are replaced by finer ones.
class Cover {
 public:
  Cover(const Surveyor& surveyor, const Tolerance& tolerance, PiecePtr whole)
      : surveyor_(surveyor), tolerance_(tolerance) {
    add(TimeRange::all(), std::move(whole), /*is_finest=*/false);
  }

  Status refine(cache::Scope& scope) {
    while (!coarse_.empty() && gathered_ < most_gathered) {
      const Part part = parts_.extract(coarse_.top().second).mapped();
      coarse_.pop();
      gathered_ -= part.points;
      if (const std::optional<Halves>& halves = part.piece->halves) {
        for (const TimeRange half : {halves->early, halves->late}) {
          TR_ASSIGN(PiecePtr finer, surveyor_.outline(scope, half));
          add(half, std::move(finer), /*is_finest=*/false);
        }
      } else {
        TR_ASSIGN(PiecePtr finer, surveyor_.detail(scope, part.times));
        add(part.times, std::move(finer), /*is_finest=*/true);
      }
    }
    return {};
  }

  Piece join() const {
    const auto emphasis = [&](const SpotBounds& bounds) {
      return tolerance_.finest() / tolerance_.within(bounds);
    };
    Joiner joiner;
    double error = 0;
    for (const auto& [start, part] : parts_) {
      const Piece& piece = *part.piece;
      joiner.add(piece, allowed(piece));
      error = std::max(error, std::max(piece.line.error, allowed(piece)) * emphasis(piece.bounds));
    }
    Piece joined = std::move(joiner).finish(tolerance_.finest() / 2, max_track_points, emphasis);
    joined.line.error += error;
    return joined;
  }

 private:
  struct Part {
    TimeRange times;
    PiecePtr piece;
    size_t points = 0;
  };

  /// The other half of the tolerance is for join().
  double allowed(const Piece& piece) const { return tolerance_.within(piece.bounds) / 2; }

  void add(TimeRange times, PiecePtr piece, bool is_finest) {
    const double limit = allowed(*piece);
    if (!is_finest && piece->line.error > limit)
      coarse_.emplace(piece->line.error / limit, times.min);
    const auto points = static_cast<size_t>(std::ranges::count_if(
        piece->line.points, [&](const TrackPoint& point) { return point.weight > limit; }));
    gathered_ += points;
    parts_.emplace(times.min, Part{times, std::move(piece), points});
  }

  const Surveyor& surveyor_;
  const Tolerance& tolerance_;
  std::map<Time, Part> parts_;                           ///< By their start.
  std::priority_queue<std::pair<double, Time>> coarse_;  ///< How far off, and which.
  size_t gathered_ = 0;
};

Result<Track> static_track(cache::Scope& scope, const TrackQuery& query) {
  TR_ASSIGN(
      const auto piece,
      resolve_message<Piece>(scope, {"track static"}, {query.store, query.topic}, std::nullopt,
                             [&](cache::Scope&, const store::Latest& message) -> Result<Piece> {
                               Joiner joiner;
                               TR_TRY(joiner.add(0, FixCells::of(message), query.room));
                               return std::move(joiner).finish(finest_metres, max_track_points);
                             }));
  return piece ? Track{piece->line, piece->fixes, true} : Track{.is_static = true};
}

}  // namespace

Result<Track> track(cache::Scope& scope, const TrackQuery& query) {
  if (const auto& focus = query.focus) {
    if (!focus->centre.is_valid()) return invalid_argument("the focus is no place on earth");
    if (focus->radius <= 0 || focus->tolerance <= 0)
      return invalid_argument("the focus needs a positive radius and tolerance");
  }
  TR_TRY(check_fixes(scope, query.store, query.topic));
  const store::Topic& topic =
      scope.topic(query.store, {query.topic, "", query.timeline, TimeRange::all()});
  if (topic.statics.owner("latitude") || topic.statics.owner(FixCells::rerun_field))
    return static_track(scope, query);

  const Surveyor surveyor(query);
  TR_ASSIGN(const PiecePtr whole, surveyor.outline(scope, TimeRange::all()));
  const Tolerance tolerance(query, whole->bounds);
  Cover cover(surveyor, tolerance, whole);
  TR_TRY(cover.refine(scope));
  return Track{cover.join().line, whole->fixes, false, topic.on(query.timeline).gap.times};
}

}  // namespace tailrace::views
