#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

#include "tailrace/recording.h"

namespace tailrace::demo {

/// Drives a simulated rover round a figure of eight in a room, in real time, and logs what it
/// senses, until `duration` has passed or `stop`. It uses the SDK as any program would.
Status drive_rover(Recording& recording, std::optional<std::chrono::duration<double>> duration,
                   const std::stop_token& stop);

}  // namespace tailrace::demo
