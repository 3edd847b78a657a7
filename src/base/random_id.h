#pragma once

#include <cstdint>
#include <random>

namespace tailrace {

inline uint64_t random_id() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

}  // namespace tailrace
