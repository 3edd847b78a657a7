#include "live/frames.h"

namespace tailrace::live {
namespace {

constexpr size_t largest_copy = size_t{64} << 10;

}  // namespace

void Frames::reset(Bytes first) {
  if (copied_.size() > 4 * largest_copy) copied_ = {};
  copied_.clear();
  copied_.append(first);
  rows_ = 0;
  tail_ = {};
  tail_owner_ = nullptr;
}

// RFC 6455, section 5.2: final, and not masked.
Bytes Frames::add_header(const Outbox::Parcel& parcel) {
  const Packet& packet = *parcel.packet;
  const Bytes rest = parcel.subscription ? packet.payload() : packet.bytes;
  constexpr size_t message_header_size = sizeof(Opcode) + sizeof(uint32_t) + sizeof(Time);
  const uint64_t size = rest.size() + (parcel.subscription ? message_header_size : 0);

  copied_.put<uint8_t>(packet.is_text ? 0x81 : 0x82);
  if (size < 126) {
    copied_.put(static_cast<uint8_t>(size));
  } else if (size <= UINT16_MAX) {
    copied_.put<uint8_t>(126);
    copied_.put(__builtin_bswap16(static_cast<uint16_t>(size)));
  } else {
    copied_.put<uint8_t>(127);
    copied_.put(__builtin_bswap64(size));
  }
  if (parcel.subscription) {
    copied_.put(Opcode::message);
    copied_.put(*parcel.subscription);
    copied_.put(packet.log_time);
  }
  return rest;
}

void Frames::add(std::span<Outbox::Parcel> parcels) {
  for (Outbox::Parcel& parcel : parcels) {
    const Bytes rest = add_header(parcel);
    if (parcel.packet->stream != 0) ++rows_;
    if (rest.size() > largest_copy && &parcel == &parcels.back()) {
      tail_ = rest;
      tail_owner_ = std::move(parcel.packet);
    } else {
      copied_.append(rest);
    }
  }
}

}  // namespace tailrace::live
