#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "engine/moment.h"
#include "tailrace/live.h"

namespace tailrace::source {
class Sources;
}

namespace tailrace::engine {

struct PlaybackOptions {
  enum class Mode {
    automatic,  ///< Live if a source is being written, or is a server.
    live,       ///< What is retained of the past, and then each message as it comes.
    replay,     ///< In time order, from when the first client subscribes.
  };

  ServeOptions server;
  SinkOptions content;
  Mode mode = Mode::automatic;
  bool ends_with_sources = false;  ///< Otherwise only `stop` ends it.

  // For a replay.
  double speed = 1;
  Moment start{min_time};
  bool loops = false;

  std::stop_token stop;
  std::function<Status(const Server&, Mode)> on_listening;
  std::function<void(const std::string&)> on_notice;  ///< On any thread.
};

Status serve(source::Sources& sources, const PlaybackOptions& options);

}  // namespace tailrace::engine
