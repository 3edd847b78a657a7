// An input is a crash journal. Its checks are set right first, or no mutation would get past them.

#include "log/frame.h"
#include "log/journal/catalog.h"
#include "log/journal/format.h"
#include "log/journal/remainder.h"
#include "memory_file.h"
#include "target.h"

namespace tailrace::fuzz {
namespace {
// NOLINTBEGIN(bugprone-throwing-static-initialization): the targets register themselves

namespace journal = detail::journal;
using detail::RecordPrefix;

void store(std::span<std::byte> file, size_t offset, uint32_t check) {
  std::memcpy(&file[offset], &check, sizeof check);
}

void seal_catalog(std::span<std::byte> file) {
  using journal::Entry;
  for (size_t at = sizeof(journal::Preamble); at + sizeof(Entry) <= file.size();) {
    const auto entry = load<Entry>(&file[at]);
    const Bytes rest = file.subspan(at + sizeof entry);
    if (entry.kind <= journal::Kind::jump || entry.size > rest.size()) return;
    store(file, at + offsetof(Entry, crc),
          Entry::crc_of(entry.kind, entry.number, rest.first(entry.size)));
    at += Entry::footprint(entry.size);
  }
}

void seal_ring(std::span<std::byte> file, journal::Catalog::Ring place) {
  const std::span<std::byte> ring = file.subspan(place.offset, place.capacity);
  const uint64_t start = load<detail::RingPositions>(&file[place.offset + ring.size()]).released;
  for (uint64_t position = start; position % 8 == 0 && position - start < ring.size();) {
    const size_t at = position % ring.size();
    const uint32_t size = load<RecordPrefix>(&ring[at]).size;
    if (size == RecordPrefix::wrap_mark) {
      position += ring.size() - at;
      continue;
    }
    if (size < sizeof(detail::FrameHeader) || RecordPrefix::footprint(size) > ring.size() - at)
      return;
    position += RecordPrefix::footprint(size);
    const Bytes frame = ring.subspan(at + sizeof(RecordPrefix), size);
    store(ring, at + offsetof(RecordPrefix, check), detail::check_of(frame, position));
  }
}

struct Nowhere final : OutputFile {
  Result<size_t> write_some(Bytes bytes) override { return bytes.size(); }
  Status sync() override { return {}; }
  Status close() override { return {}; }
};

bool salvage(Bytes input) {
  std::vector<std::byte> content(input.begin(), input.end());
  MemoryFile file;
  file.content = content;
  seal_catalog(content);
  const auto catalog = journal::Catalog::read(file);
  if (!catalog.ok() || catalog->open_files.empty()) return false;
  for (const journal::Catalog::Ring ring : catalog->rings) seal_ring(content, ring);
  Nowhere out;
  const auto skipped = journal::write_remainder(file, catalog->open_files.begin()->first, out);
  return skipped.ok() && catalog->damage.ok() && !catalog->rings.empty();
}

const Target crash_journal("journal", salvage);

// NOLINTEND(bugprone-throwing-static-initialization)
}  // namespace
}  // namespace tailrace::fuzz
