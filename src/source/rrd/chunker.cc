#include "source/rrd/chunker.h"

#include <utility>

namespace tailrace::source::rrd {
namespace {

// A query for one row loads this much.
constexpr size_t most_frames = 256;
constexpr size_t most_bytes = size_t{1} << 20;

constexpr size_t chunks_in_a_join = 32;

}  // namespace

bool Chunker::Run::has_room_for(const Run& more) const {
  return frames.size() + more.frames.size() <= most_frames && bytes + more.bytes <= most_bytes;
}

void Chunker::Run::include(const Run& more) {
  info.include(more.info);
  frames.insert(frames.end(), more.frames.begin(), more.frames.end());
  bytes += more.bytes;
}

void Chunker::add(const store::ChunkInfo& info, FramePlace frame, size_t bytes,
                  store::Update& update) {
  const Run run{info, {frame}, bytes};
  if (!held_.has_room_for(run)) flush(update);
  held_.include(run);
}

void Chunker::flush(store::Update& update) {
  if (held_.frames.empty()) return;
  const Run run = std::exchange(held_, {});
  update.chunks.push_back(make_temporal_chunk(origin_, run.info, run.frames));
  if (!recent_.has_room_for(run)) {
    if (recent_chunks_.size() > 1) join_recent(update);
    recent_ = {};
    recent_chunks_.clear();
  }
  recent_.include(run);
  recent_chunks_.push_back(update.chunks.back());
  if (recent_chunks_.size() == chunks_in_a_join) join_recent(update);
}

void Chunker::join_recent(store::Update& update) {
  const store::ChunkPtr joined = make_temporal_chunk(origin_, recent_.info, recent_.frames);
  update.replacements.push_back({std::exchange(recent_chunks_, {joined}), {joined}});
}

}  // namespace tailrace::source::rrd
