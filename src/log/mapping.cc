#include "log/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/errors.h"

namespace tailrace::detail {

Result<Mapping> Mapping::anonymous(size_t size) {
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory == MAP_FAILED) return os_error("cannot allocate a ring of", count_of(size, "byte"));
  // After a fork, the parent's log calls would otherwise each have to copy a page.
  ::madvise(memory, size, MADV_WIPEONFORK);
  return Mapping({static_cast<std::byte*>(memory), size}, 0,
                 [](std::span<std::byte> bytes) { ::munmap(bytes.data(), bytes.size()); });
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  std::swap(offset_, other.offset_);
  unmap_.swap(other.unmap_);
  return *this;
}

Mapping::~Mapping() {
  if (unmap_) unmap_(bytes_);
}

void prepare_to_write(std::span<std::byte> bytes) {
  // Older headers lack MADV_POPULATE_WRITE. Before Linux 5.14 it fails, and the faults come later.
  constexpr int populate_write = 23;
  static const auto page_size = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  const size_t into_page = reinterpret_cast<uintptr_t>(bytes.data()) % page_size;
  ::madvise(bytes.data() - into_page, bytes.size() + into_page, populate_write);
}

}  // namespace tailrace::detail
