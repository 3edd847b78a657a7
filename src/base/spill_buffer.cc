#include "base/spill_buffer.h"

#include <algorithm>

#include "base/errors.h"

namespace tailrace {

void SpillBuffer::append(Bytes bytes) {
  tail_.append(bytes);
  if (tail_.size() < spill_at_) return;
  std::ignore = spill();  // A failure costs only memory.
  spill_at_ = tail_.size() + piece_size;
}

Status SpillBuffer::spill() {
  if (!file_) {
    TR_ASSIGN(file_, create_scratch(folder_));
  }
  while (!tail_.empty()) {
    TR_ASSIGN(const size_t count, file_->write_some(tail_.bytes()));
    tail_.erase_front(count);
    spilled_ += count;
  }
  return {};
}

Status SpillBuffer::read(const std::function<Status(Bytes)>& take) const {
  for (uint64_t offset = 0; offset < spilled_; offset += piece_size) {
    TR_ASSIGN(const Buffer piece,
              file_->read(offset, std::min<uint64_t>(piece_size, spilled_ - offset)));
    TR_TRY(take(piece.bytes()));
  }
  return take(tail_.bytes());
}

}  // namespace tailrace
