#pragma once

#include <functional>
#include <thread>

#include "tailrace/status.h"

namespace tailrace {

/// A thread with all signals blocked, so that the host's go to threads of its own.
Result<std::thread> start_thread(const char* name, std::function<void()> body);

/// How many cores this thread may run on.
size_t usable_cores();

}  // namespace tailrace
