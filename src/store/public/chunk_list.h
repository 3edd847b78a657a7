#pragma once

#include <algorithm>
#include <deque>

#include "tailrace/events.h"

namespace tailrace::store {

/// A set of chunks in sixteen bytes each. It is quick while they come and go roughly in order.
class ChunkList {
 public:
  /// Whether it is new.
  bool insert(const tailrace::Chunk& chunk) {
    const auto place = find(chunk);
    if (place != chunks_.end() && place->id() == chunk.id()) return false;
    chunks_.insert(place, chunk);
    return true;
  }
  /// Whether it was there.
  bool erase(const tailrace::Chunk& chunk) {
    const auto place = find(chunk);
    if (place == chunks_.end() || place->id() != chunk.id()) return false;
    chunks_.erase(place);
    return true;
  }

  auto begin() const { return chunks_.begin(); }
  auto end() const { return chunks_.end(); }

 private:
  std::deque<tailrace::Chunk>::iterator find(const tailrace::Chunk& chunk) {
    if (chunks_.empty() || chunks_.back().id() < chunk.id()) return chunks_.end();
    return std::ranges::lower_bound(chunks_, chunk.id(), {}, &tailrace::Chunk::id);
  }

  std::deque<tailrace::Chunk> chunks_;
};

}  // namespace tailrace::store
