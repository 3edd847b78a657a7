#include "log/ring.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace tailrace::detail {

Ring::Ring(Mapping memory, size_t capacity)
    : memory_(std::move(memory)),
      bytes_(memory_.bytes().first(capacity)),
      positions_(new (bytes_.data() + bytes_.size()) RingPositions) {}

void Ring::discard() { ::madvise(bytes_.data(), bytes_.size(), MADV_DONTNEED); }

void Ring::prepare_ahead() {
  const uint64_t recent = taken_ - std::exchange(prepared_at_, taken_);
  if (recent == 0) return;
  const size_t size = std::min<uint64_t>(2 * recent, capacity());
  const size_t before_end = std::min(size, capacity() - offset_of(taken_));
  prepare_to_write(bytes_.subspan(offset_of(taken_), before_end));
  if (size > before_end) prepare_to_write(bytes_.first(size - before_end));
}

}  // namespace tailrace::detail
