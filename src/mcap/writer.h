#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/file.h"
#include "mcap/compression.h"
#include "mcap/records.h"

namespace tailrace::mcap {

struct WriterOptions {
  Header header;
  Compression compression = Compression::zstd;
  /// A chunk ends once it holds this many bytes. With 0, messages are not put in chunks.
  size_t chunk_size = size_t{1} << 20;
};

/// Writes one indexed MCAP file, with every CRC. It only appends, and only whole records, so the
/// file is readable at all times. After an I/O error, every later call returns that error.
class Writer {
 public:
  Writer(std::unique_ptr<OutputFile> file, WriterOptions options);

  /// These assign the id, and return it.
  Result<uint16_t> add(Schema schema);
  Result<uint16_t> add(Channel channel);

  Status write(const Message& message);
  Status write(const Attachment& attachment);
  Status write(const Metadata& metadata);

  /// Hands the open chunk to the file, with `preface` before its other messages.
  Status flush(const std::optional<Message>& preface = std::nullopt);
  /// Flushes, then writes the summary and the footer.
  Status close();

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
  Status write_pending();
  void append_summary();

  std::unique_ptr<OutputFile> file_;
  WriterOptions options_;
  Compressor compressor_;
  Status failure_;

  Buffer pending_;  ///< Whole records that the file has not been given yet.
  uint64_t written_ = 0;
  uint32_t data_crc_ = 0;

  Buffer chunk_;
  std::vector<ChannelState> channels_;    ///< By id, less one.
  std::vector<uint16_t> chunk_channels_;  ///< Those with a message in the open chunk.
  ChunkIndex last_chunk_;

  Statistics statistics_;
  std::map<Opcode, Buffer> summary_;  ///< Serialized records, by group.
};

}  // namespace tailrace::mcap
