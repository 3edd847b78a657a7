#pragma once

#include <map>
#include <optional>
#include <string>

#include "mcap/row.h"
#include "tailrace/sink.h"

namespace tailrace::detail {

struct Backlog;

/// What a server's clients have asked for.
struct Requests {
  /// All that it has been offered, and whether each is wanted.
  std::map<std::string, bool> topics;
  bool may_want_others = false;
};

/// The moment between two messages, at which a client can join with no gap and no repeat.
struct Interlude {
  Backlog& backlog;
  bool replays_last = false;  ///< As SinkOptions::replay_last.
  Time stamp = 0;             ///< For copies.
  Time clock = 0;             ///< The recording's, or else the wall's.
};

/// The side of a sink whose takers come and go: a server. It gives them what is retained by itself,
/// and a channel that none of them asks for is not encoded for it. Called as a Destination is.
class Audience {
 public:
  virtual ~Audience() = default;

  /// Comes before the channel's first row, and `spec` lasts as long as the recording. With the
  /// number 0, it stands for a channel that is declared and may have no message yet.
  virtual void offer(const mcap::ChannelSpec& spec, bool is_keyed) = 0;
  /// Comes after each round of rows, and soon after RecordingCore::wake(). Nothing if they are
  /// unchanged.
  virtual std::optional<Requests> hear_requests() = 0;
  /// Comes after that, with no row between, once log calls heed the requests.
  virtual void attend(const Interlude& interlude) = 0;
};

}  // namespace tailrace::detail
