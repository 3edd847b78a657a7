#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "tailrace/status.h"

namespace tailrace::live {

/// Starts a program, found on PATH, that outlives this one and its Ctrl-C. It has none of our
/// descriptors but `output`, which gets what it prints; by default that is discarded.
Result<pid_t> start_detached(std::vector<std::string> words, int output = -1);

/// Lets it leave no zombie, without waiting for it here.
void reap_later(pid_t child);

}  // namespace tailrace::live
