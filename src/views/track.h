#pragma once

#include <optional>
#include <string>

#include "cache/scope.h"
#include "views/track_line.h"

namespace tailrace::views {

inline constexpr size_t max_track_points = 8192;

struct TrackQuery {
  /// Where the track is looked at closely.
  struct Focus {
    Place centre;
    double radius = 0;     ///< In metres.
    double tolerance = 0;  ///< How far the line may stray there.
  };

  cache::StoreId store = 0;
  std::string topic;
  std::string timeline{log_time_timeline};
  std::optional<Focus> focus;
  size_t room = SIZE_MAX;  ///< As MessageQuery::room.
};

struct Track {
  /// At most max_track_points. The error is that in the focus, and passes its tolerance only if
  /// those are too few.
  TrackLine line;
  uint64_t fixes = 0;      ///< How many it stands for.
  bool is_static = false;  ///< The points' times then mean nothing.
  TimeRange collected;     ///< Where fixes are missing. Empty if nowhere.
};

/// The line through all of a topic's fixes, true to 1/2000 of its extent outside the focus. A clear
/// breaks it, as does a message with no fix. Several places in one message are not joined.
Result<Track> track(cache::Scope& scope, const TrackQuery& query);

}  // namespace tailrace::views
