#pragma once

#include <cstdint>
#include <vector>

#include "base/file.h"

namespace tailrace::detail::journal {

/// Writes what an abandoned journal holds for the file with that id, as a whole MCAP file. Messages
/// keep their identities, and the first few may be in that file already. Returns what it had to
/// skip.
Result<std::vector<Status>> write_remainder(const InputFile& journal, uint64_t file_id,
                                            OutputFile& out);

}  // namespace tailrace::detail::journal
