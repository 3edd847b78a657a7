#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tailrace/status.h"

namespace tailrace::engine {

/// What this process may use: the machine's memory, or less if its cgroup or an ancestor of that
/// says so. `root` is where /proc and /sys are.
size_t allowed_memory(const std::string& root = "");

/// Reads bytes, or a size such as "1.5GiB" or "500 MB". It must be above zero.
std::optional<uint64_t> parse_size(std::string_view text);

/// Reads a size, or a share of `allowed` ("25%"). No text gives the
/// default: half of `allowed`, and at most 2 GiB.
Result<size_t> parse_memory_limit(std::string_view text, size_t allowed);

/// As parse_memory_limit() for this process. Refuses one that is too small to work in.
Result<size_t> choose_memory_limit(std::string_view text, bool whole_process);

/// The process's resident set. 0 if the system does not tell.
size_t resident_memory();

}  // namespace tailrace::engine
