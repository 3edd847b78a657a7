// The least that writing an MCAP file's bytes can cost: write_floor INPUT OUTPUT zstd|none.
// INPUT is uncompressed. All cores put its chunks through zstd alone, or all of it through write
// alone. It prints the seconds that took.

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include <atomic>
#include <thread>

#include "base/file.h"
#include "base/thread.h"
#include "mcap/codec.h"
#include "writer_arguments.h"

namespace {

using tailrace::Bytes;
namespace mcap = tailrace::mcap;

constexpr size_t piece_size = size_t{1} << 20;

std::vector<Bytes> chunks_of(Bytes file) {
  std::vector<Bytes> chunks;
  mcap::RecordCursor cursor(file.subspan(mcap::magic.size()));
  for (mcap::Record record; cursor.next(record);) {
    if (record.opcode == mcap::Opcode::chunk)
      chunks.emplace_back(mcap::parse<mcap::Chunk>(record.body)->records);
  }
  return chunks;
}

/// Each core calls `work` with one counter, which they share.
void on_all_cores(const auto& work) {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(tailrace::usable_cores());
  for (std::jthread& thread : threads) thread = std::jthread([&] { work(next); });
}

void compress(const std::vector<Bytes>& chunks) {
  on_all_cores([&](std::atomic<size_t>& next) {
    const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
    std::vector<std::byte> out;
    for (size_t i = next++; i < chunks.size(); i = next++) {
      out.resize(std::max(out.size(), ZSTD_compressBound(chunks[i].size())));
      const size_t size = ZSTD_compressCCtx(context.get(), out.data(), out.size(), chunks[i].data(),
                                            chunks[i].size(), 1);
      if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
    }
  });
}

void write(Bytes file, const char* path) {
  const tailrace::Descriptor out(::open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  on_all_cores([&](std::atomic<size_t>& next) {
    for (size_t at = piece_size * next++; at < file.size(); at = piece_size * next++) {
      const size_t size = std::min(piece_size, file.size() - at);
      if (::pwrite(out.get(), &file[at], size, static_cast<off_t>(at)) !=
          static_cast<ssize_t>(size))
        throw std::runtime_error("a write failed");
    }
  });
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::span words(argv, argc);
  if (words.size() != 4) throw std::invalid_argument("it takes three arguments");
  const auto input = *tailrace::open_input(words[1]);
  const tailrace::Buffer file = *input->read(0, *input->size());
  const std::vector<Bytes> chunks = chunks_of(file.bytes());
  print_seconds_of([&] {
    std::string_view(words[3]) == "zstd" ? compress(chunks) : write(file.bytes(), words[2]);
  });
}
