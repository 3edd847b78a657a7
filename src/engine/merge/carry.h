#pragma once

#include "engine/merge/input.h"

namespace tailrace::engine::merging {

struct Carried {
  mcap::IdentitySet identities;
  std::set<uint64_t> chunk_ids;  ///< Of the chunks that hold them.
};

/// Finds the wanted rows from before `start` that still count then, but for those `dropped`.
Result<Carried> find_carried(const Input& input, Time start, const mcap::IdentitySet& dropped,
                             const std::stop_token& stop);

}  // namespace tailrace::engine::merging
