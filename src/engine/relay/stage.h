#pragma once

#include <optional>

#include "engine/relay/chunk_feed.h"
#include "engine/relay/serve.h"
#include "source/sources.h"

namespace tailrace::engine {

/// What serving live and replaying share.
struct Stage {
  Stage(source::Sources& its_sources, const PlaybackOptions& its_options)
      : sources(its_sources),
        options(its_options),
        relay("tailrace serve", {}, sources.context()) {}

  /// Listens, unless it does already. Until then, rows go only into what is retained.
  Status open(PlaybackOptions::Mode mode) {
    if (server) return {};
    TR_ASSIGN(Server opened, relay.recording().serve(options.server, options.content));
    server = std::make_unique<Server>(std::move(opened));
    return options.on_listening(*server, mode);
  }

  source::Sources& sources;
  const PlaybackOptions& options;
  RowRelay relay;
  ChunkFeed feed{relay};
  std::unique_ptr<Server> server;
};

/// Returns when the last row has been passed on, or on the options' `stop`.
Status replay(Stage& stage);

}  // namespace tailrace::engine
