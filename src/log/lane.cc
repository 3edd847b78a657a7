#include "log/lane.h"

#include <bit>

#include "base/errors.h"
#include "log/journal/journal.h"

namespace tailrace::detail {
namespace {

/// Making room in a file is slow, so up to this size it is kept for the next parcel.
constexpr size_t largest_kept_parcel = size_t{32} << 20;

}  // namespace

Result<std::shared_ptr<Lane>> Lane::create(size_t ring_bytes, std::shared_ptr<Journal> journal) {
  const size_t room = std::bit_ceil(ring_bytes);
  const size_t capacity = journal ? 2 * room : room;
  Mapping memory = journal ? journal->add_ring(capacity) : Mapping();
  if (memory.bytes().empty()) {
    TR_ASSIGN(memory, Mapping::anonymous(Ring::memory_for(capacity)));
  }
  return std::make_shared<Lane>(std::move(memory), capacity, room, std::move(journal));
}

bool Lane::has_free_parcel(Priority priority) const {
  const uint64_t in_use = parcels_sent_ - parcels_freed_.load(std::memory_order_acquire);
  const size_t ordinary = max_parcels / 2 + (journal_ ? max_held_parcels : 0);
  return in_use < (priority == Priority::high ? max_parcels : ordinary);
}

std::byte* Lane::prepare_parcel(size_t size) {
  Parcel& parcel = parcels_[parcels_sent_ % max_parcels];
  if (journal_ && parcel.in_journal.bytes().size() < size) {
    parcel.in_journal = {};
    parcel.in_journal = journal_->add_parcel(size);
  }
  parcel.on_heap.clear();
  const std::span<std::byte> kept = parcel.in_journal.bytes();
  parcel.payload = kept.empty() ? parcel.on_heap.extend(size) : kept.first(size);
  return parcel.payload.data();
}

void Lane::send_parcel() {
  const Parcel& parcel = parcels_[parcels_sent_++ % max_parcels];
  const uint64_t offset = parcel.in_journal.offset();
  new (reinterpret_cast<TimelineStamp*>(header_ + 1) + header_->stamp_count)
      ParcelPlace{offset, static_cast<uint32_t>(parcel.payload.size()),
                  offset == 0 ? 0 : crc32(parcel.payload)};
}

void Lane::free_parcels(uint64_t end) {
  for (uint64_t next = parcels_freed_.load(std::memory_order_relaxed); next < end; ++next) {
    Parcel& parcel = parcels_[next % max_parcels];
    parcel.on_heap = {};
    if (parcel.in_journal.bytes().size() > largest_kept_parcel) parcel.in_journal = {};
  }
  parcels_freed_.store(end, std::memory_order_release);
}

void Lane::release(Position position) {
  // In this order, no frame in a journal names a parcel that is gone.
  ring_.release(position.bytes);
  free_parcels(position.parcels);
}

bool Lane::is_crowded() const {
  return ring_.held() > room_ ||
         parcels_taken_ - parcels_freed_.load(std::memory_order_relaxed) > max_held_parcels;
}

}  // namespace tailrace::detail
