#pragma once

#include "engine/merge/input.h"
#include "mcap/profile_writer.h"

namespace tailrace::engine::merging {

/// Writes the records that name the recordings, and each distinct metadata record and attachment
/// once. A damaged attachment is reported as a problem, and left out.
Status write_extras(const Input& input, mcap::ProfileWriter& writer);

}  // namespace tailrace::engine::merging
