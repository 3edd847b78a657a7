#pragma once

#include <vector>

#include "store/chunk.h"

namespace tailrace::store {

/// Chunks, and others that hold the same rows.
struct Replacement {
  std::vector<ChunkPtr> before;
  std::vector<ChunkPtr> after;
};

/// An empty name keeps the old one, and labels add to the old ones.
inline void take_in(RecordingInfo& recording, const RecordingInfo& news) {
  if (!news.name.empty()) recording.name = news.name;
  for (const auto& [key, value] : news.labels) recording.labels[key] = value;
}

/// What a source found out about one recording, to be applied as one change.
struct Update {
  RecordingInfo recording;           ///< See take_in().
  std::vector<ChannelPtr> channels;  ///< Those that may have no chunk yet.
  std::vector<ChunkPtr> chunks;
  std::vector<Clear> clears;
  /// Of chunks that it gave before. Each is ignored if the store no longer has them all.
  std::vector<Replacement> replacements;
  /// As Chunk::file(). Their rows are collected, after all the above.
  std::vector<const void*> deleted_files;
  /// All that was said of the recording is void, and its store ends. It says nothing else then.
  bool is_withdrawn = false;
};

}  // namespace tailrace::store
