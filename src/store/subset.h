#pragma once

#include <memory>
#include <vector>

#include "store/chunk.h"

namespace tailrace::store {

/// Some of `rows`, given by their ascending indexes.
std::shared_ptr<const Rows> select_rows(std::shared_ptr<const Rows> rows,
                                        std::vector<uint32_t> indexes);

/// A chunk of some of another's rows, given likewise. It copies none, and so keeps all of the
/// other.
Result<ChunkPtr> make_subset(const ChunkPtr& chunk, const std::vector<uint32_t>& indexes);

/// The indexes below `count` that are not among these ascending ones.
std::vector<uint32_t> complement(const std::vector<uint32_t>& indexes, size_t count);

}  // namespace tailrace::store
