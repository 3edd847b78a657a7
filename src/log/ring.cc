#include "log/ring.h"

#include <sys/mman.h>

#include <bit>

#include "base/errors.h"

namespace tailrace::detail {

Result<std::unique_ptr<Ring>> Ring::create(size_t capacity) {
  capacity = std::bit_ceil(capacity);
  void* memory = ::mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory == MAP_FAILED)
    return os_error("cannot allocate a ring of", count_of(capacity, "byte"));
  // After a fork, the parent's log calls would otherwise each have to copy a page.
  ::madvise(memory, capacity, MADV_WIPEONFORK);
  return std::unique_ptr<Ring>(new Ring({static_cast<std::byte*>(memory), capacity}));
}

Ring::~Ring() { ::munmap(bytes_.data(), bytes_.size()); }

void Ring::discard() { ::madvise(bytes_.data(), bytes_.size(), MADV_DONTNEED); }

}  // namespace tailrace::detail
