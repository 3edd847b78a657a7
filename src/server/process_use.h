#pragma once

#include <cstdint>

namespace tailrace::server {

/// What this process has of the system. Whatever the system does not tell is 0.
struct ProcessUse {
  static ProcessUse measure();

  uint64_t resident_bytes = 0;
  uint64_t open_descriptors = 0;
  uint64_t max_descriptors = 0;
  uint64_t threads = 0;
  double cpu_seconds = 0;
};

}  // namespace tailrace::server
