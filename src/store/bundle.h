#pragma once

#include <vector>

#include "store/chunk.h"

namespace tailrace::store {

/// Stands for many temporal chunks of one channel, which are made only when someone needs their
/// rows. It has their count and their bounds, so a large file opens without a chunk for each block.
///
/// It cannot load. Sources give bundles only to a caller that asks for them, and that caller opens
/// those which it cannot rule out.
class Bundle : public Chunk {
 public:
  using Chunk::Chunk;

  /// The same chunks each time.
  virtual const std::vector<ChunkPtr>& open() const = 0;

  Result<std::shared_ptr<const Rows>> load(Keep keep) const final;
  Result<Fields> fields() const final;
};

/// Puts each bundle's chunks in its place.
void open_bundles(std::vector<ChunkPtr>& chunks);

}  // namespace tailrace::store
