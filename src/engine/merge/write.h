#pragma once

#include "engine/merge.h"
#include "engine/merge/input.h"

namespace tailrace::engine::merging {

/// As merge(), of sources that have been read, to a file of that profile. The caller has seen to it
/// that the output is none of them.
Result<MergeReport> write_file(const Input& input, std::string profile, const MergeOptions& options,
                               Progress& progress);

}  // namespace tailrace::engine::merging
