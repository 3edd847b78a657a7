#include "live/packet.h"

#include <algorithm>
#include <array>

namespace tailrace::live {

std::shared_ptr<Packet> make_packet(Bytes head, Bytes payload) {
  struct alignas(Packet) Word {
    std::array<std::byte, alignof(Packet)> bytes;
  };
  static_assert(std::is_trivially_destructible_v<Packet>);
  const size_t size = head.size() + payload.size();
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  auto memory = std::make_shared_for_overwrite<Word[]>((sizeof(Packet) + size) / sizeof(Word) + 1);
  std::byte* const bytes = reinterpret_cast<std::byte*>(memory.get()) + sizeof(Packet);
  std::copy_n(payload.data(), payload.size(), std::copy_n(head.data(), head.size(), bytes));
  auto* const packet =
      new (memory.get()) Packet{.bytes = {bytes, size}, .payload_size = payload.size()};
  return {std::move(memory), packet};
}

PacketPtr text_packet(std::string_view text) {
  std::shared_ptr<Packet> packet = make_packet(to_bytes(text));
  packet->is_text = true;
  return packet;
}

}  // namespace tailrace::live
