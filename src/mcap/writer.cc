#include "mcap/writer.h"

#include <algorithm>

#include "mcap/codec.h"

namespace tailrace::mcap {
namespace {

constexpr size_t write_size = size_t{1} << 16;

/// Sets the last four bytes of `out` to `crc`, continued over the bytes before them, from `start`.
void seal_with_crc(Buffer& out, size_t start, uint32_t crc = 0) {
  out.truncate(out.size() - sizeof(uint32_t));
  out.put(crc32(out.bytes().subspan(start), crc));
}

Status check_size(Bytes payload) {
  if (payload.size() <= max_payload_size) return {};
  return unsupported("a payload of ", payload.size(), " bytes is above the limit of ",
                     max_payload_size);
}

}  // namespace

Writer::Writer(std::unique_ptr<OutputFile> file, WriterOptions options)
    : file_(std::move(file)), options_(std::move(options)), compressor_(options_.compression) {
  pending_.append(to_bytes(magic));
  serialize(options_.header, pending_);
}

void Writer::add_to_summary(const auto& record) {
  Buffer bytes;
  serialize(record, bytes);
  summary_.try_emplace(record.opcode, options_.scratch_folder).first->second.append(bytes.bytes());
  summary_size_ += bytes.size();
}

// Schemas and channels stay outside chunks, so that a damaged chunk costs only its own messages.
Result<uint16_t> Writer::add(Schema schema) {
  if (statistics_.schema_count == UINT16_MAX)
    return unsupported("a file holds 65535 schemas at most");
  schema.id = ++statistics_.schema_count;
  serialize(schema, pending_);
  add_to_summary(schema);
  return schema.id;
}

Result<uint16_t> Writer::add(Channel channel) {
  if (channels_.size() == UINT16_MAX) return unsupported("a file holds 65535 channels at most");
  if (channel.schema_id > statistics_.schema_count) {
    return invalid_argument("no schema has the id ", channel.schema_id);
  }
  channels_.emplace_back();
  channel.id = static_cast<uint16_t>(++statistics_.channel_count);
  serialize(channel, pending_);
  add_to_summary(channel);
  return channel.id;
}

Status Writer::write(const Message& message) {
  TR_TRY(append_message(message));
  const bool full = options_.chunk_size == 0 ? pending_.size() >= write_size
                                             : chunk_.size() >= options_.chunk_size;
  return full ? flush() : Status();
}

Status Writer::append_message(const Message& message) {
  if (message.channel_id == 0 || message.channel_id > channels_.size()) {
    return invalid_argument("no channel has the id ", message.channel_id);
  }
  TR_TRY(check_size(message.data));
  if (statistics_.message_count++ == 0) statistics_.message_start_time = message.log_time;
  statistics_.message_start_time = std::min(statistics_.message_start_time, message.log_time);
  statistics_.message_end_time = std::max(statistics_.message_end_time, message.log_time);
  ChannelState& channel = channels_[message.channel_id - 1];
  ++channel.message_count;
  if (options_.chunk_size == 0) {
    serialize(message, pending_);
    return {};
  }
  if (channel.open_entries.empty()) chunk_channels_.push_back(message.channel_id);
  channel.open_entries.push_back({message.log_time, chunk_.size()});
  serialize(message, chunk_);
  ++chunk_messages_;
  return {};
}

Status Writer::write(const Attachment& attachment) {
  TR_TRY(check_size(attachment.data));
  const uint64_t offset = position();
  const size_t body = pending_.size() + record_prefix_size;
  serialize(attachment, pending_);
  seal_with_crc(pending_, body);
  add_to_summary(AttachmentIndex::of(attachment, offset, position() - offset));
  ++statistics_.attachment_count;
  return write_pending();
}

Status Writer::write(const Metadata& metadata) {
  const uint64_t offset = position();
  serialize(metadata, pending_);
  add_to_summary(MetadataIndex{offset, position() - offset, metadata.name});
  ++statistics_.metadata_count;
  return write_pending();
}

Status Writer::end_chunk(const std::optional<Message>& preface) {
  if (preface) {
    const size_t size_before = chunk_.size();
    TR_TRY(append_message(*preface));
    if (size_before > 0) move_last_message_first(*preface, chunk_.size() - size_before);
  }
  return chunk_.empty() ? Status() : seal_chunk();
}

void Writer::move_last_message_first(const Message& message, size_t size) {
  const size_t others = chunk_.size() - size;
  Buffer moved;
  moved.append(chunk_.bytes().subspan(others));
  std::copy_backward(chunk_.data(), chunk_.data() + others, chunk_.data() + chunk_.size());
  std::ranges::copy(moved.bytes(), chunk_.data());
  for (const uint16_t id : chunk_channels_) {
    for (MessageIndex::Entry& entry : channels_[id - 1].open_entries) entry.offset += size;
  }
  auto& entries = channels_[message.channel_id - 1].open_entries;
  entries.back().offset = 0;
  std::ranges::rotate(entries, entries.end() - 1);
}

Status Writer::seal_chunk() {
  TR_ASSIGN(const Bytes compressed, compressor_.compress(chunk_.bytes()));
  ChunkIndex index{.message_start_time = UINT64_MAX,
                   .chunk_start_offset = position(),
                   .compression = std::string(name_of(options_.compression)),
                   .compressed_size = compressed.size(),
                   .uncompressed_size = chunk_.size()};
  for (const uint16_t id : chunk_channels_) {
    for (const MessageIndex::Entry& entry : channels_[id - 1].open_entries) {
      index.message_start_time = std::min(index.message_start_time, entry.log_time);
      index.message_end_time = std::max(index.message_end_time, entry.log_time);
    }
  }
  serialize(Chunk{index.message_start_time,
                  index.message_end_time,
                  index.uncompressed_size,
                  crc32(chunk_.bytes()),
                  index.compression,
                  {compressed}},
            pending_);
  index.chunk_length = position() - index.chunk_start_offset;

  for (const uint16_t id : chunk_channels_) {
    auto& entries = channels_[id - 1].open_entries;
    index.message_index_offsets[id] = position();
    serialize(MessageIndex{id, std::as_bytes(std::span(entries))}, pending_);
    entries.clear();
  }
  index.message_index_length = position() - index.chunk_start_offset - index.chunk_length;

  add_to_summary(index);
  ++statistics_.chunk_count;
  last_chunk_ = std::move(index);
  chunk_.clear();
  chunk_messages_ = 0;
  chunk_channels_.clear();
  return {};
}

Status Writer::write_pending() {
  while (!pending_.empty()) {
    const Result<size_t> count = file_->write_some(pending_.bytes());
    stalled_ = !count.ok();
    if (stalled_) return count.status();
    crc_ = crc32(pending_.bytes().first(*count), crc_);
    written_ += *count;
    pending_.erase_front(*count);
  }
  return {};
}

Status Writer::flush() {
  TR_TRY(end_chunk());
  return write_pending();
}

uint64_t Writer::size_if_closed() const {
  // The headers, indexes and statistics that are not made until the chunk or the file ends.
  constexpr uint64_t fixed_size = 512;
  constexpr uint64_t size_per_channel = 40;
  return position() + chunk_.size() + chunk_messages_ * sizeof(MessageIndex::Entry) +
         summary_size_ + fixed_size + channels_.size() * size_per_channel;
}

Status Writer::write_summary() {
  for (size_t i = 0; i < channels_.size(); ++i) {
    statistics_.channel_message_counts[static_cast<uint16_t>(i + 1)] = channels_[i].message_count;
  }
  add_to_summary(statistics_);

  crc_ = 0;
  Footer footer{.summary_start = position()};
  Buffer offsets;
  for (const auto& [opcode, group] : summary_) {
    serialize(SummaryOffset{opcode, position(), group.size()}, offsets);
    TR_TRY(group.read([this](Bytes piece) {
      pending_.append(piece);
      return pending_.size() >= write_size ? write_pending() : Status();
    }));
  }
  footer.summary_offset_start = position();
  pending_.append(offsets.bytes());
  serialize(footer, pending_);
  seal_with_crc(pending_, 0, crc_);
  pending_.append(to_bytes(magic));
  return write_pending();
}

Status Writer::close(Sync sync) {
  TR_TRY(flush());
  serialize(DataEnd{crc_}, pending_);
  TR_TRY(write_pending());
  TR_TRY(write_summary());
  if (sync == Sync::yes) TR_TRY(file_->sync());
  return file_->close();
}

}  // namespace tailrace::mcap
