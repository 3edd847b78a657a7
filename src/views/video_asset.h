#pragma once

#include "types/mp4.h"
#include "views/message.h"
#include "views/room.h"

namespace tailrace::views {

struct VideoIndex {
  std::optional<Time> time;  ///< Nothing if it is static.
  mp4::Index mp4;

  size_t bytes() const {
    return sizeof *this +
           heap_bytes(mp4.codec.name, mp4.codec.configuration, mp4.samples, mp4.frames);
  }
};

/// Of an AssetVideo. It does not hold the file, which the store does.
View<VideoIndex> video_index(cache::Scope& scope, const MessageQuery& query);

/// The AssetVideo that video_index() describes, if called on the same scope.
Result<store::Latest> video_file(cache::Scope& scope, const MessageQuery& query);

}  // namespace tailrace::views
