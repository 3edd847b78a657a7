// The floor for readers: `zstd_floor THREADS FILE` reads an MCAP file's chunks and decompresses
// them, with no CRC and no look at a message. It prints how many bytes that gave.

#include <zstd.h>

#include <atomic>
#include <future>
#include <iostream>
#include <stdexcept>

#include "mcap/codec.h"
#include "mcap/summary.h"

namespace {

using namespace tailrace;

template <typename T>
T require(Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().message());
  return *std::move(result);
}

uint64_t decompress(const InputFile& file, std::span<const mcap::ChunkGroup> groups,
                    std::atomic<size_t>& next) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  Buffer packed;
  Buffer plain;
  uint64_t total = 0;
  for (size_t i = next++; i < groups.size(); i = next++) {
    packed.clear();
    const uint64_t offset = groups[i].offset;
    require(file.read_at(offset, packed.extend(groups[i].records_end - offset)));
    mcap::RecordCursor cursor(packed.bytes());
    for (mcap::Record record; cursor.next(record);) {
      if (record.opcode != mcap::Opcode::chunk) continue;
      const mcap::Chunk chunk = require(mcap::parse<mcap::Chunk>(record.body));
      plain.clear();
      const auto out = plain.extend(chunk.uncompressed_size);
      const size_t size = ZSTD_decompressDCtx(context.get(), out.data(), out.size(),
                                              chunk.records.data(), chunk.records.size());
      if (size != out.size()) throw std::runtime_error("a chunk is not zstd");
      total += size;
    }
  }
  return total;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::span words(argv, argc);
  if (words.size() != 3) throw std::invalid_argument("usage: zstd_floor THREADS FILE");
  const auto file = require(open_input(words[2]));
  const std::optional<mcap::Summary> summary = mcap::read_summary(*file);
  if (!summary) throw std::invalid_argument("the file has no summary");
  std::atomic<size_t> next = 0;
  std::vector<std::future<uint64_t>> threads(std::stoul(words[1]));
  for (auto& thread : threads) {
    thread =
        std::async(std::launch::async, [&] { return decompress(*file, summary->groups, next); });
  }
  uint64_t total = 0;
  for (auto& thread : threads) total += thread.get();
  std::cout << total << '\n';
}
