#include "mcap/definitions.h"

#include <lz4frame.h>
#include <zstd.h>

#include "mcap/codec.h"
#include "mcap/compression.h"

namespace tailrace::mcap {
namespace {

/// Of one damaged stretch, before and after it is decompressed.
constexpr uint64_t most_salvaged = uint64_t{16} << 20;
/// A chunk's records start within this many bytes.
constexpr size_t longest_chunk_head = 64;

constexpr std::string_view lz4_magic = "\x04\x22\x4D\x18";

/// What a zstd or lz4 frame holds before the place where it is damaged or cut.
Buffer decompress_start(Bytes frame, size_t most) {
  LZ4F_dctx* created = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&created, LZ4F_VERSION)) != 0) return {};
  const std::shared_ptr<LZ4F_dctx> lz4(created, LZ4F_freeDecompressionContext);
  const std::shared_ptr<ZSTD_DCtx> zstd(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!zstd) return {};
  const bool is_zstd = to_text(frame).starts_with(zstd_magic);
  Buffer plain;
  // A call that fails does not say how far it came, so each gets little room.
  constexpr size_t step = 4096;
  for (bool goes_on = true; goes_on && plain.size() < most;) {
    ZSTD_inBuffer in{frame.data(), frame.size(), 0};
    ZSTD_outBuffer out{plain.extend(step).data(), step, 0};
    size_t code = 0;
    if (is_zstd) {
      code = ZSTD_decompressStream(zstd.get(), &out, &in);
    } else {
      in.pos = in.size;
      out.pos = out.size;
      code = LZ4F_decompress(lz4.get(), out.dst, &out.pos, in.src, &in.pos, nullptr);
    }
    const bool has_failed = (is_zstd ? ZSTD_isError(code) : LZ4F_isError(code)) != 0;
    plain.truncate(plain.size() - step + (has_failed ? 0 : out.pos));
    goes_on = !has_failed && code != 0 && out.pos > 0;
    if (goes_on) frame = frame.subspan(in.pos);
  }
  return plain;
}

template <typename T>
void keep(std::map<uint16_t, DefinitionFinder::Found<T>>& all, Bytes body, bool is_from_damage) {
  T record;
  if (!parse_into(record, body)) return;
  const auto known = all.find(record.id);
  // Among damaged ones the last wins, since that may be the summary's.
  if (known != all.end() && !known->second.is_from_damage) return;
  const uint16_t id = record.id;
  all[id] = {std::move(record), is_from_damage};
}

template <typename T>
const T* find_in(const std::map<uint16_t, T>& all, uint16_t id) {
  const auto found = all.find(id);
  return found == all.end() ? nullptr : &found->second;
}

}  // namespace

const DefinitionFinder::Found<Schema>* DefinitionFinder::schema(uint16_t id) {
  read_on();
  return find_in(schemas_, id);
}

const DefinitionFinder::Found<Channel>* DefinitionFinder::channel(uint16_t id) {
  read_on();
  return find_in(channels_, id);
}

void DefinitionFinder::read_on() {
  const Result<uint64_t> size = file_->size();
  if (!size.ok() || std::exchange(size_read_, *size) == *size) return;
  scanner_.set_may_grow(false);
  scan();
  scanner_.release();
}

// Errors are left for the scan that asked, which is going to meet them too.
void DefinitionFinder::scan() {
  while (!has_ended_) {
    const auto next = scanner_.next();
    if (next.ok()) {
      const std::optional<Record>& record = *next;
      if (!record) return;
      has_ended_ = record->opcode == Opcode::footer;
      record->opcode == Opcode::chunk ? take_chunk(*record) : take(*record, false);
      continue;
    }
    const std::optional<Scanner::Skip> skip = scanner_.skip_damage();
    if (!skip) return;
    has_ended_ = skip->begins_file && skip->gap.begin > start_;
    const Gap& gap = skip->gap;
    const auto bytes = file_->read(gap.begin, std::min(gap.end - gap.begin, most_salvaged));
    if (bytes.ok()) salvage(bytes->bytes());
    if (!skip->has_landed) return;
  }
}

void DefinitionFinder::take(const Record& record, bool is_from_damage) {
  if (record.opcode == Opcode::schema) keep(schemas_, record.body, is_from_damage);
  if (record.opcode == Opcode::channel) keep(channels_, record.body, is_from_damage);
}

void DefinitionFinder::take_chunk(const Record& record) {
  Chunk chunk;
  Buffer scratch;
  if (parse_into(chunk, record.body)) {
    if (const Result<Bytes> content = unpack(chunk, scratch); content.ok()) {
      RecordCursor cursor(*content);
      for (Record inner; cursor.next(inner);) take(inner, false);
      return;
    }
  }
  salvage(record.body.first(std::min<uint64_t>(record.body.size(), most_salvaged)));
}

void DefinitionFinder::salvage(Bytes bytes) {
  const std::string_view head = to_text(bytes).substr(0, longest_chunk_head);
  Buffer plain;
  if (const size_t frame = std::min(head.find(zstd_magic), head.find(lz4_magic));
      frame != std::string_view::npos) {
    plain = decompress_start(bytes.subspan(frame), most_salvaged);
  }
  salvage_plain(plain.bytes());
  salvage_plain(bytes);
}

void DefinitionFinder::salvage_plain(Bytes part) {
  Probe probe(nullptr, part.size(), part);
  for (uint64_t at = 0; at < part.size(); ++at) {
    // The definitions of a file in a payload would be taken for ours.
    if (part[at] == to_bytes(magic)[0] && probe.begins_file(at)) {
      const size_t end = to_text(part).find(magic, at + magic.size());
      if (end == std::string_view::npos) break;
      at = end + magic.size() - 1;
      continue;
    }
    const auto opcode = static_cast<Opcode>(part[at]);
    if (opcode != Opcode::schema && opcode != Opcode::channel) continue;
    const Head found = probe.head(at).value_or(Head());
    if (!probe.is_exact(found) || found.end() > part.size()) continue;
    // Zeros would pass for one with no name.
    if (probe.number<uint32_t>(found.body() + (opcode == Opcode::schema ? 2 : 4)) == 0) continue;
    take({opcode, part.subspan(found.body(), found.length)}, true);
    at = found.end() - 1;
  }
}

}  // namespace tailrace::mcap
