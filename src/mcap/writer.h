#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/file.h"
#include "base/spill_buffer.h"
#include "mcap/compression.h"
#include "mcap/records.h"

namespace tailrace::mcap {

/// Leaves room for a chunk's other messages and its header within max_record_size.
inline constexpr size_t max_payload_size = max_record_size / 2;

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

  /// Ends the open chunk, with `preface` before its other messages. Does no I/O.
  Status end_chunk(const std::optional<Message>& preface = std::nullopt);
  /// Hands the file all but the open chunk.
  Status write_pending();
  /// Does both.
  Status flush();
  Status sync() { return file_->sync(); }
  /// Flushes, then writes the summary and the footer. No call may follow.
  Status close(Sync sync = Sync::no);

  bool stalled() const { return stalled_; }
  /// About how large the file would be if it were closed now, and the open chunk did not compress.
  uint64_t size_if_closed() const;
  size_t open_chunk_size() const { return chunk_.size(); }
  /// Of the chunk that was written last.
  const ChunkIndex& last_chunk() const { return last_chunk_; }

 private:
  struct ChannelState {
    uint64_t message_count = 0;
    std::vector<MessageIndex::Entry> open_entries;
  };

  uint64_t position() const { return written_ + pending_.size(); }
  Status append_message(const Message& message);
  void move_last_message_first(const Message& message, size_t size);
  Status seal_chunk();
  void add_to_summary(const auto& record);
  Status write_summary();

  std::unique_ptr<OutputFile> file_;
  WriterOptions options_;
  Compressor compressor_;
  bool stalled_ = false;

  Buffer pending_;  ///< Whole records that the file has not been given yet.
  uint64_t written_ = 0;
  uint32_t crc_ = 0;  ///< Of what is written of the data section, and then of the summary.

  Buffer chunk_;
  size_t chunk_messages_ = 0;
  std::vector<ChannelState> channels_;    ///< By id, less one.
  std::vector<uint16_t> chunk_channels_;  ///< Those with a message in the open chunk.
  ChunkIndex last_chunk_;

  Statistics statistics_;
  std::map<Opcode, SpillBuffer> summary_;  ///< Serialized records, by group.
  uint64_t summary_size_ = 0;
};

}  // namespace tailrace::mcap
