#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/bytes.h"

/// The records of the MCAP format. Each lists its fields once, in wire order, in `visit`, which
/// drives both parsing and serializing (see codec.h). Views point into the parsed bytes.
namespace tailrace::mcap {

inline constexpr std::string_view magic = "\x89MCAP0\r\n";

/// An opcode and a length come before each record's body.
inline constexpr size_t record_prefix_size = 9;

/// Of a record, and of a chunk's content. A larger length is taken for damage.
inline constexpr uint64_t max_record_size = uint64_t{1} << 31;

enum class Opcode : uint8_t {
  none = 0,
  header,
  footer,
  schema,
  channel,
  message,
  chunk,
  message_index,
  chunk_index,
  attachment,
  attachment_index,
  statistics,
  metadata,
  metadata_index,
  summary_offset,
  data_end,
};

/// A record that has been framed, and not yet parsed.
struct Record {
  Opcode opcode = Opcode::none;
  Bytes body;
  uint64_t offset = 0;  ///< Of its opcode, in the file or in its chunk.

  uint64_t end() const { return offset + record_prefix_size + body.size(); }
};

using KeyValues = std::map<std::string, std::string, std::less<>>;

/// Bytes after a 64-bit length. Strings have a 32-bit one.
struct LongBytes : Bytes {};
/// The rest of the record, with no length.
struct TrailingBytes : Bytes {};

struct Header {
  static constexpr Opcode opcode = Opcode::header;
  std::string profile;
  std::string library;

  static void visit(auto& r, auto&& f) { f(r.profile, r.library); }
};

struct Footer {
  static constexpr Opcode opcode = Opcode::footer;
  static constexpr size_t body_size = 20;
  static constexpr size_t size = record_prefix_size + body_size;
  uint64_t summary_start = 0;
  uint64_t summary_offset_start = 0;
  uint32_t summary_crc = 0;

  static void visit(auto& r, auto&& f) {
    f(r.summary_start, r.summary_offset_start, r.summary_crc);
  }
};

struct Schema {
  static constexpr Opcode opcode = Opcode::schema;
  uint16_t id = 0;
  std::string name;
  std::string encoding;
  std::string data;

  static void visit(auto& r, auto&& f) { f(r.id, r.name, r.encoding, r.data); }
};

struct Channel {
  static constexpr Opcode opcode = Opcode::channel;
  uint16_t id = 0;
  uint16_t schema_id = 0;  ///< 0 for none.
  std::string topic;
  std::string message_encoding;
  KeyValues metadata;

  static void visit(auto& r, auto&& f) {
    f(r.id, r.schema_id, r.topic, r.message_encoding, r.metadata);
  }
};

struct Message {
  static constexpr Opcode opcode = Opcode::message;
  uint16_t channel_id = 0;
  uint32_t sequence = 0;
  uint64_t log_time = 0;
  uint64_t publish_time = 0;
  TrailingBytes data;

  static void visit(auto& r, auto&& f) {
    f(r.channel_id, r.sequence, r.log_time, r.publish_time, r.data);
  }
};

struct Chunk {
  static constexpr Opcode opcode = Opcode::chunk;
  uint64_t message_start_time = 0;
  uint64_t message_end_time = 0;
  uint64_t uncompressed_size = 0;
  uint32_t uncompressed_crc = 0;  ///< 0 for unchecked, as every CRC in the format.
  std::string compression;
  LongBytes records;

  static void visit(auto& r, auto&& f) {
    f(r.message_start_time, r.message_end_time, r.uncompressed_size, r.uncompressed_crc,
      r.compression, r.records);
  }
};

struct MessageIndex {
  static constexpr Opcode opcode = Opcode::message_index;
  struct Entry {
    uint64_t log_time;
    uint64_t offset;
  };
  /// The size of the record when it has no entries.
  static constexpr size_t empty_size = record_prefix_size + 6;
  uint16_t channel_id = 0;
  Bytes entries;

  static void visit(auto& r, auto&& f) { f(r.channel_id, r.entries); }
};

struct ChunkIndex {
  static constexpr Opcode opcode = Opcode::chunk_index;
  uint64_t message_start_time = 0;
  uint64_t message_end_time = 0;
  uint64_t chunk_start_offset = 0;
  uint64_t chunk_length = 0;
  std::map<uint16_t, uint64_t> message_index_offsets;
  uint64_t message_index_length = 0;
  std::string compression;
  uint64_t compressed_size = 0;
  uint64_t uncompressed_size = 0;

  /// Of the chunk and its message indexes.
  uint64_t end() const { return chunk_start_offset + chunk_length + message_index_length; }

  static void visit(auto& r, auto&& f) {
    f(r.message_start_time, r.message_end_time, r.chunk_start_offset, r.chunk_length,
      r.message_index_offsets, r.message_index_length, r.compression, r.compressed_size,
      r.uncompressed_size);
  }
};

struct Attachment {
  static constexpr Opcode opcode = Opcode::attachment;
  uint64_t log_time = 0;
  uint64_t create_time = 0;
  std::string name;
  std::string media_type;
  LongBytes data;
  uint32_t crc = 0;

  static void visit(auto& r, auto&& f) {
    f(r.log_time, r.create_time, r.name, r.media_type, r.data, r.crc);
  }
};

struct AttachmentIndex {
  static constexpr Opcode opcode = Opcode::attachment_index;
  uint64_t offset = 0;
  uint64_t length = 0;
  uint64_t log_time = 0;
  uint64_t create_time = 0;
  uint64_t data_size = 0;
  std::string name;
  std::string media_type;

  static AttachmentIndex of(const Attachment& a, uint64_t offset, uint64_t length) {
    return {offset, length, a.log_time, a.create_time, a.data.size(), a.name, a.media_type};
  }
  static void visit(auto& r, auto&& f) {
    f(r.offset, r.length, r.log_time, r.create_time, r.data_size, r.name, r.media_type);
  }
};

struct Statistics {
  static constexpr Opcode opcode = Opcode::statistics;
  uint64_t message_count = 0;
  uint16_t schema_count = 0;
  uint32_t channel_count = 0;
  uint32_t attachment_count = 0;
  uint32_t metadata_count = 0;
  uint32_t chunk_count = 0;
  uint64_t message_start_time = 0;
  uint64_t message_end_time = 0;
  std::map<uint16_t, uint64_t> channel_message_counts;

  static void visit(auto& r, auto&& f) {
    f(r.message_count, r.schema_count, r.channel_count, r.attachment_count, r.metadata_count,
      r.chunk_count, r.message_start_time, r.message_end_time, r.channel_message_counts);
  }
};

struct Metadata {
  static constexpr Opcode opcode = Opcode::metadata;
  std::string name;
  KeyValues metadata;

  static void visit(auto& r, auto&& f) { f(r.name, r.metadata); }
};

struct MetadataIndex {
  static constexpr Opcode opcode = Opcode::metadata_index;
  uint64_t offset = 0;
  uint64_t length = 0;
  std::string name;

  static void visit(auto& r, auto&& f) { f(r.offset, r.length, r.name); }
};

struct SummaryOffset {
  static constexpr Opcode opcode = Opcode::summary_offset;
  Opcode group_opcode = Opcode::none;
  uint64_t group_start = 0;
  uint64_t group_length = 0;

  static void visit(auto& r, auto&& f) { f(r.group_opcode, r.group_start, r.group_length); }
};

struct DataEnd {
  static constexpr Opcode opcode = Opcode::data_end;
  uint32_t data_section_crc = 0;

  static void visit(auto& r, auto&& f) { f(r.data_section_crc); }
};

}  // namespace tailrace::mcap
