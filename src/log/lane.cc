#include "log/lane.h"

namespace tailrace::detail {

bool Lane::has_free_parcel(Priority priority) const {
  const uint64_t on_their_way = parcels_sent_ - parcels_taken_.load(std::memory_order_acquire);
  return on_their_way < (priority == Priority::high ? max_parcels : max_parcels / 2);
}

std::byte* Lane::prepare_parcel(size_t size) {
  Buffer& parcel = parcels_[parcels_sent_ % max_parcels];
  parcel.clear();
  return parcel.extend(size).data();
}

void Lane::free_parcel() {
  parcels_[parcels_taken_ % max_parcels] = Buffer();
  parcels_taken_.fetch_add(1, std::memory_order_release);
}

}  // namespace tailrace::detail
