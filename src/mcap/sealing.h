#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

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
/// in order. For one caller at a time.
class SealingQueue {
 public:
  explicit SealingQueue(Compression compression);
  SealingQueue(const SealingQueue&) = delete;
  SealingQueue& operator=(const SealingQueue&) = delete;
  ~SealingQueue();

  /// Seals it on this thread, unless `in_background` and a thread can be had.
  void push(ChunkDraft chunk, bool in_background);
  /// Waits for the oldest.
  ChunkDraft pop();

  size_t size() const { return size_; }
  /// Whether more would only take memory.
  bool is_full() const;

 private:
  struct Job {
    enum class State : uint8_t { waiting, running, done };
    ChunkDraft chunk;
    State state;
  };

  bool hire();
  void work();

  const Compression compression_;
  const size_t most_workers_;
  Sealer own_{compression_};
  size_t size_ = 0;
  size_t bytes_ = 0;
  std::vector<std::thread> workers_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_sealed_;
  std::deque<Job> jobs_;
  size_t unsealed_ = 0;
  bool stopping_ = false;
};

}  // namespace tailrace::mcap
