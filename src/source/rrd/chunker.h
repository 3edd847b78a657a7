#pragma once

#include <memory>
#include <vector>

#include "source/rrd/chunks.h"
#include "store/update.h"

namespace tailrace::source::rrd {

/// Makes chunks of one channel's temporal frames. Rerun writes a frame for each entity several
/// times a second, and a chunk for each would cost more memory than its rows.
class Chunker {
 public:
  explicit Chunker(std::shared_ptr<const Origin> origin) : origin_(std::move(origin)) {}

  /// Holds the frame back until flush(). `bytes` is its size in memory.
  void add(const store::ChunkInfo& info, FramePlace frame, size_t bytes, store::Update& update);
  /// Adds a chunk of what was held back. Now and then it replaces the last small chunks with one.
  void flush(store::Update& update);

 private:
  struct Run {
    store::ChunkInfo info;
    std::vector<FramePlace> frames;
    size_t bytes = 0;

    bool has_room_for(const Run& more) const;
    void include(const Run& more);
  };

  void join_recent(store::Update& update);

  std::shared_ptr<const Origin> origin_;
  Run held_;
  Run recent_;
  std::vector<store::ChunkPtr> recent_chunks_;  ///< Those that hold `recent_`.
};

}  // namespace tailrace::source::rrd
