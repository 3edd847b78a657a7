#include "source/fingerprint.h"

#include "mcap/codec.h"
#include "mcap/profile.h"

namespace tailrace::source {

Result<Fingerprint> take_fingerprint(const InputFile& file) {
  // Stored identities depend on this and on the hash: changing either makes old clips strangers.
  constexpr uint64_t end_size = uint64_t{1} << 17;
  TR_ASSIGN(const uint64_t size, file.size());
  const uint64_t count = std::min(size, end_size);
  TR_ASSIGN(const Buffer head, file.read(0, count));
  TR_ASSIGN(const Buffer tail, file.read(size - count, count));
  const uint64_t hash =
      mcap::stable_hash(concat(size, " ", mcap::stable_hash(to_text(head.bytes())), " ",
                               mcap::stable_hash(to_text(tail.bytes()))));
  return Fingerprint{
      hash, size, count >= mcap::tail_size && mcap::parse_tail(tail.bytes().last(mcap::tail_size))};
}

}  // namespace tailrace::source
