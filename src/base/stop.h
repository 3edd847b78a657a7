#pragma once

#include <stop_token>

#include "base/errors.h"

namespace tailrace {

/// The error of work that its caller has stopped.
inline Status interrupted() { return cancelled("interrupted"); }

/// Fails once a stop is requested. For long loops.
inline Status check_running(const std::stop_token& stop) {
  return stop.stop_requested() ? interrupted() : Status();
}

}  // namespace tailrace
