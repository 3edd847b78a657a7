#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "base/file.h"
#include "mcap/compression.h"
#include "mcap/records.h"

namespace tailrace::mcap {

/// The memory for a larger chunk is given back, and not kept for the next.
inline constexpr size_t largest_kept_buffer = size_t{8} << 20;

/// Messages on their way to becoming a chunk.
struct ChunkDraft {
  /// The messages' records. Sealing compresses them in place.
  Buffer body;

  // Sealing fills in the rest.

  Buffer head;                                        ///< The chunk's record, up to `body`.
  Buffer tail;                                        ///< Its message indexes.
  ChunkIndex index;                                   ///< With offsets from the start of `head`.
  std::vector<std::pair<uint16_t, uint64_t>> counts;  ///< Of messages, by channel id.

  // Of a chunk that a worker has begun to write.

  uint64_t written = 0;   ///< Of its head, body and tail together.
  uint32_t file_crc = 0;  ///< Up to there.
};

/// The end of a file, and the CRC of what it has taken.
struct FileEnd {
  OutputFile* file = nullptr;
  uint32_t crc = 0;
};

/// Indexes, checks and compresses one chunk after another.
class Sealer {
 public:
  explicit Sealer(Compression compression) : compression_(compression) {}

  /// If compressing fails, the chunk is stored as it is.
  void seal(ChunkDraft& chunk);

 private:
  void index_messages(ChunkDraft& chunk);

  Compression compression_;
  Compressor compressor_{compression_};
  std::vector<size_t> by_channel_;  ///< All zero between two chunks.
};

/// Seals chunks on threads of its own, which start when they are first needed, and gives them back
/// in order. Those threads may write them too. For one caller at a time.
class SealingQueue {
 public:
  explicit SealingQueue(Compression compression);
  SealingQueue(const SealingQueue&) = delete;
  SealingQueue& operator=(const SealingQueue&) = delete;
  ~SealingQueue();

  /// For an empty queue. The workers then write each chunk that they seal, in order, until a write
  /// fails or a chunk is sealed here. Nothing else may write while is_writing().
  void write_to(FileEnd end);
  bool is_writing();

  /// Seals it on this thread, unless `in_background` and a thread can be had.
  void push(ChunkDraft chunk, bool in_background);
  /// Waits for the oldest.
  ChunkDraft pop();
  /// Whether pop() would not wait.
  bool has_done();

  /// Whether more would only take memory.
  bool is_full() const;

 private:
  struct Job {
    enum class State : uint8_t { waiting, sealing, sealed, writing, written };
    ChunkDraft chunk;
    State state;

    bool was_tried() const { return state >= State::writing; }
  };

  bool hire();
  void work();
  // With the lock held.
  bool oldest_is_done() const;
  void write_sealed(std::unique_lock<std::mutex>& lock);

  const Compression compression_;
  const size_t most_workers_;
  Sealer own_{compression_};
  size_t size_ = 0;
  size_t bytes_ = 0;
  std::vector<std::thread> workers_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_done_;
  std::deque<Job> jobs_;
  size_t unfinished_ = 0;  ///< Jobs that a worker is busy with, or has yet to take.
  FileEnd end_;
  bool stopping_ = false;
};

}  // namespace tailrace::mcap
