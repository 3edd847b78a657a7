#pragma once

#include "engine/merge/input.h"

namespace tailrace::engine::merging {

struct Carried {
  mcap::IdentitySet identities;
  std::set<uint64_t> chunk_ids;  ///< Of the chunks that hold them.
};

/// Finds the wanted rows from before the clip that still count at its start, but for those
/// `dropped`. A static row has no time, so it also counts if it was logged before the clip's last
/// row: in a simulation it may bear the wall clock's stamp.
Result<Carried> find_carried(const Input& input, TimeRange clip, const mcap::IdentitySet& dropped,
                             const std::stop_token& stop);

}  // namespace tailrace::engine::merging
