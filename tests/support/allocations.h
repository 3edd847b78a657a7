#pragma once

#include <cstddef>

namespace tailrace::test {

/// How often this thread has called operator new.
size_t allocation_count();

size_t allocations_in(const auto& work) {
  const size_t before = allocation_count();
  work();
  return allocation_count() - before;
}

}  // namespace tailrace::test
