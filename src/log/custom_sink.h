#pragma once

#include <memory>

#include "log/destination.h"

namespace tailrace::detail {

/// Passes everything on to a sink of the user's.
std::unique_ptr<Destination> wrap(std::shared_ptr<Sink> sink, RecordingInfo recording,
                                  uint64_t writer);

}  // namespace tailrace::detail
