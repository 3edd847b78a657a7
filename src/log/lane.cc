#include "log/lane.h"

namespace tailrace::detail {

bool Lane::has_free_parcel(Priority priority) const {
  const uint64_t on_their_way = parcels_sent_ - parcels_taken_.load(std::memory_order_acquire);
  return on_their_way < (priority == Priority::high ? max_parcels : max_parcels / 2);
}

std::span<std::byte> Lane::prepare_parcel(size_t size) {
  Buffer& parcel = parcels_[parcels_sent_ % max_parcels];
  parcel.clear();
  return parcel.extend(size);
}

std::optional<Frame> Lane::front() {
  const Bytes record = ring_->front();
  if (record.empty()) return std::nullopt;
  const auto header = load<FrameHeader>(record.data());
  const Bytes body = record.subspan(sizeof header);
  const size_t stamps_size = header.stamp_count * sizeof(TimelineStamp);
  return Frame{header, body.first(stamps_size),
               header.in_parcel ? parcels_[parcels_taken_ % max_parcels].bytes()
                                : body.subspan(stamps_size)};
}

void Lane::pop(const Frame& frame) {
  if (frame.header.in_parcel) {
    parcels_[parcels_taken_ % max_parcels] = Buffer();
    parcels_taken_.fetch_add(1, std::memory_order_release);
  }
  ring_->pop();
}

}  // namespace tailrace::detail
