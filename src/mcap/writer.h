#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/file.h"
#include "base/spill_buffer.h"
#include "mcap/records.h"
#include "mcap/sealing.h"

namespace tailrace::mcap {

/// Leaves room for a chunk's other messages and its header within max_record_size.
inline constexpr size_t max_payload_size = max_record_size / 2;

/// The size of a message's record, without its payload.
inline constexpr size_t message_overhead = record_prefix_size + 22;

enum class Sync : bool { no, yes };

struct WriterOptions {
  Header header;
  Compression compression = Compression::zstd;
  /// A chunk ends once it holds this many bytes. With 0, messages are not put in chunks.
  size_t chunk_size = size_t{1} << 20;
  /// Where the index of a long file's chunks waits for the summary.
  std::string scratch_folder = tailrace::scratch_folder();
};

/// Writes one indexed MCAP file, with every CRC, in memory that does not grow with its length. It
/// only appends, so the file is readable at all times.
///
/// An I/O error loses nothing: the writer is then stalled, and keeps what it could not write for
/// the next call to try again. To bound that backlog, stop giving it more.
class Writer {
 public:
  Writer(std::unique_ptr<OutputFile> file, WriterOptions options);

  /// These assign the id, and return it.
  Result<uint16_t> add(Schema schema);
  Result<uint16_t> add(Channel channel);

  Status write(const Message& message);
  Status write(const Attachment& attachment);
  Status write(const Metadata& metadata);

  /// When a chunk is to be in the file.
  enum class Pace : uint8_t {
    now,     ///< On return.
    soon,    ///< Likewise, unless other threads are writing earlier ones, and will go on with it.
    behind,  ///< It may be compressed and written while the next one fills.
  };
  using OnPlaced = std::function<void(const ChunkIndex&)>;

  /// Ends the open chunk, with `preface` before its other messages. `on_placed` hears where it is
  /// in the file, during this call or a later one.
  Status end_chunk(Pace pace, const std::optional<Message>& preface = std::nullopt,
                   OnPlaced on_placed = {});
  bool has_ended_chunks() const { return !behind_.empty(); }
  /// Hands the file the first of those.
  Status write_oldest();
  /// Hands the file all but the open chunk.
  Status write_ended(Pace pace = Pace::now);
  /// Does both.
  Status flush() { return end_chunk(Pace::now); }
  Status sync() { return file_->sync(); }
  /// Flushes, then writes the summary and the footer. No call may follow.
  Status close(Sync sync = Sync::no);

  bool stalled() const { return stalled_; }
  /// About how large the file would be if it were closed now, and no more chunks compressed.
  uint64_t size_if_closed() const;
  size_t open_chunk_size() const { return open_.body.size(); }
  uint64_t written_size() const { return written_; }
  /// Of the chunk that was placed last.
  const ChunkIndex& last_chunk() const { return last_chunk_; }

 private:
  struct Behind {
    uint64_t size_if_closed;
    OnPlaced on_placed;
  };

  uint64_t position() const { return written_ + pending_.size(); }
  uint64_t open_size_if_closed() const;
  void count(uint16_t channel, uint64_t messages, uint64_t start_time, uint64_t end_time);
  /// Whether other threads are at work on chunks, and will write them.
  bool is_busy();
  void place_oldest();
  /// Accounts for what a worker wrote of it, and keeps the rest.
  void take_over(const ChunkDraft& chunk);
  void hand_on(const ChunkDraft& chunk);
  void place_all();
  Status write_some_of(Bytes& bytes);
  Status write_pending();
  void add_to_summary(const auto& record);
  Status write_summary();

  std::unique_ptr<OutputFile> file_;
  WriterOptions options_;
  bool stalled_ = false;

  Buffer pending_;  ///< Whole records that the file has not been given yet.
  uint64_t written_ = 0;
  uint32_t crc_ = 0;  ///< Of what is written of the data section, and then of the summary.

  ChunkDraft open_;
  size_t open_messages_ = 0;
  std::unique_ptr<SealingQueue> sealing_;
  std::deque<Behind> behind_;  ///< For each chunk in `sealing_`.
  uint64_t size_behind_ = 0;
  std::vector<ChunkDraft> spares_;  ///< Kept for their memory.
  ChunkIndex last_chunk_;

  Statistics statistics_;
  std::vector<uint64_t> message_counts_;   ///< By channel id, less one.
  std::map<Opcode, SpillBuffer> summary_;  ///< Serialized records, by group.
  uint64_t summary_size_ = 0;
};

}  // namespace tailrace::mcap
