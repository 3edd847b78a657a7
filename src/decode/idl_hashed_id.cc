// XTypes takes the id from the first four bytes of the name's MD5 digest, which RFC 1321 defines.

#include <array>
#include <bit>
#include <cmath>

#include "base/bytes.h"
#include "decode/idl_symbols.h"

namespace tailrace::decode::idl {
namespace {

using Digest = std::array<uint32_t, 4>;
constexpr size_t block_size = 64;

void absorb(Digest& digest, const std::byte* block) {
  constexpr std::array<int, 16> turns = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  auto [a, b, c, d] = digest;
  for (size_t step = 0; step < 64; ++step) {
    const size_t round = step / 16;
    const std::array mixes = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
    const std::array words = {step, 5 * step + 1, 3 * step + 5, 7 * step};
    const auto sine = static_cast<uint32_t>(std::abs(std::sin(step + 1)) * 0x1p32);
    const uint32_t sum = a + mixes[round] + sine + load<uint32_t>(block + words[round] % 16 * 4);
    a = std::exchange(d, std::exchange(c, b));
    b += std::rotl(sum, turns[4 * round + step % 4]);
  }
  digest = {digest[0] + a, digest[1] + b, digest[2] + c, digest[3] + d};
}

}  // namespace

uint32_t hashed_id(std::string_view name) {
  Buffer padded;
  padded.append(to_bytes(name));
  padded.put(uint8_t{0x80});
  while (padded.size() % block_size != block_size - 8) padded.put(uint8_t{0});
  padded.put(uint64_t{8 * name.size()});

  Digest digest = {0x6745'2301, 0xEFCD'AB89, 0x98BA'DCFE, 0x1032'5476};
  for (size_t at = 0; at < padded.size(); at += block_size) absorb(digest, padded.data() + at);
  return digest[0] & 0x0FFF'FFFF;
}

}  // namespace tailrace::decode::idl
