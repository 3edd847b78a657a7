#pragma once

#include <optional>
#include <vector>

#include "base/file.h"
#include "mcap/chunk_groups.h"
#include "source/container.h"

namespace tailrace::source::ros {

/// A ROS 1 bag's first record. Its writer fills it in last.
struct BagHeader {
  uint64_t end = 0;           ///< Where the first chunk begins.
  uint64_t index_offset = 0;  ///< 0 until the bag is finished.
  uint32_t connections = 0;
  uint32_t chunks = 0;
};

/// Nothing if it is not all there yet. Fails for a bag of another version, or an encrypted one.
Result<std::optional<BagHeader>> read_bag_header(const InputFile& file);

struct BagIndex {
  std::vector<Declaration> connections;
  std::vector<mcap::ChunkGroup> groups;  ///< In file order.
  uint64_t end = 0;
};

/// Small chunks are gathered up to `group_size` bytes. Fails if the index is missing, cut short or
/// contradicts itself. Such a bag has to be scanned.
Result<BagIndex> read_bag_index(const InputFile& file, const BagHeader& header,
                                uint64_t group_size);

}  // namespace tailrace::source::ros
