#include "mcap/writer.h"

#include <algorithm>
#include <utility>

#include "base/prefetch.h"
#include "mcap/codec.h"

namespace tailrace::mcap {
namespace {

constexpr size_t write_size = size_t{1} << 16;
/// A smaller chunk is sealed sooner than handed to another thread.
constexpr size_t least_background_size = size_t{1} << 17;

/// As serialize(), with one check for room.
void append_record(const Message& message, Buffer& out) {
  const Bytes data = message.data;
  std::byte* at = out.extend(message_overhead + data.size()).data();
  const auto put = [&at](const auto&... values) {
    ((std::memcpy(at, &values, sizeof values), at += sizeof values), ...);
  };
  put(Message::opcode, uint64_t{message_overhead - record_prefix_size + data.size()},
      message.channel_id, message.sequence, message.log_time, message.publish_time);
  std::ranges::copy(data, at);
  // A worker had this memory last.
  constexpr size_t look_ahead = 16 * cache_line;
  prefetch_to_write(at, data.size() + look_ahead);
  prefetch_to_write(at, data.size() + look_ahead + cache_line);
}

void prepend_record(const Message& message, Buffer& out) {
  Buffer record;
  append_record(message, record);
  const size_t others = out.size();
  out.extend(record.size());
  std::memmove(out.data() + record.size(), out.data(), others);
  std::ranges::copy(record.bytes(), out.data());
}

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
    : file_(std::move(file)),
      options_(std::move(options)),
      sealing_(std::make_unique<SealingQueue>(options_.compression)) {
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
  if (message_counts_.size() == UINT16_MAX)
    return unsupported("a file holds 65535 channels at most");
  if (channel.schema_id > statistics_.schema_count) {
    return invalid_argument("no schema has the id ", channel.schema_id);
  }
  message_counts_.push_back(0);
  channel.id = static_cast<uint16_t>(++statistics_.channel_count);
  serialize(channel, pending_);
  add_to_summary(channel);
  return channel.id;
}

Status Writer::write(const Message& message) {
  if (message.channel_id == 0 || message.channel_id > message_counts_.size()) [[unlikely]] {
    return invalid_argument("no channel has the id ", message.channel_id);
  }
  if (message.data.size() > max_payload_size) [[unlikely]] {
    return check_size(message.data);
  }
  if (options_.chunk_size == 0) {
    count(message.channel_id, 1, message.log_time, message.log_time);
    append_record(message, pending_);
    return pending_.size() >= write_size ? write_pending() : Status();
  }
  append_record(message, open_.body);
  ++open_messages_;
  return open_chunk_size() >= options_.chunk_size ? end_chunk(Pace::behind) : Status();
}

void Writer::count(uint16_t channel, uint64_t messages, uint64_t start_time, uint64_t end_time) {
  if (statistics_.message_count == 0) statistics_.message_start_time = start_time;
  statistics_.message_start_time = std::min(statistics_.message_start_time, start_time);
  statistics_.message_end_time = std::max(statistics_.message_end_time, end_time);
  statistics_.message_count += messages;
  message_counts_[channel - 1] += messages;
}

Status Writer::write(const Attachment& attachment) {
  TR_TRY(check_size(attachment.data));
  place_all();
  const uint64_t offset = position();
  const size_t body = pending_.size() + record_prefix_size;
  serialize(attachment, pending_);
  seal_with_crc(pending_, body);
  add_to_summary(AttachmentIndex::of(attachment, offset, position() - offset));
  ++statistics_.attachment_count;
  return write_pending();
}

Status Writer::write(const Metadata& metadata) {
  place_all();
  const uint64_t offset = position();
  serialize(metadata, pending_);
  add_to_summary(MetadataIndex{offset, position() - offset, metadata.name});
  ++statistics_.metadata_count;
  return write_pending();
}

Status Writer::end_chunk(Pace pace, const std::optional<Message>& preface, OnPlaced on_placed) {
  if (preface) prepend_record(*preface, open_.body);
  if (open_chunk_size() == 0) return write_ended(pace);
  const bool may_wait = (pace == Pace::behind && open_chunk_size() >= least_background_size) ||
                        (pace == Pace::soon && is_busy());
  if (may_wait && !is_busy() && !stalled_ && write_ended().ok()) {
    sealing_->write_to({file_.get(), crc_});
  }
  size_behind_ += behind_.emplace_back(open_size_if_closed(), std::move(on_placed)).size_if_closed;
  sealing_->push(std::exchange(open_, {}), may_wait && !stalled_);
  open_messages_ = 0;
  while (may_wait && !stalled_ ? sealing_->is_full() : !behind_.empty()) place_oldest();
  if (!spares_.empty()) {
    open_ = std::move(spares_.back());
    spares_.pop_back();
  }
  return write_pending();
}

bool Writer::is_busy() {
  while (sealing_->has_done()) place_oldest();
  return pending_.empty() && sealing_->is_writing();
}

Status Writer::write_oldest() {
  place_oldest();
  return write_pending();
}

Status Writer::write_ended(Pace pace) {
  if (pace == Pace::now || !is_busy()) place_all();
  return write_pending();
}

void Writer::place_all() {
  while (!behind_.empty()) place_oldest();
}

void Writer::place_oldest() {
  ChunkDraft chunk = sealing_->pop();
  ChunkIndex& index = last_chunk_ = std::move(chunk.index);
  // What a worker wrote is ahead of the records that have waited since.
  index.chunk_start_offset = chunk.written > 0 ? written_ : position();
  for (auto& [channel, offset] : index.message_index_offsets) offset += index.chunk_start_offset;
  for (const auto& [channel, messages] : chunk.counts)
    count(channel, messages, index.message_start_time, index.message_end_time);
  add_to_summary(index);
  ++statistics_.chunk_count;
  if (behind_.front().on_placed) behind_.front().on_placed(index);
  size_behind_ -= behind_.front().size_if_closed;
  behind_.pop_front();

  if (chunk.written > 0) {
    take_over(chunk);
  } else {
    hand_on(chunk);
  }
  chunk.body.clear();
  if (index.uncompressed_size <= largest_kept_buffer) spares_.push_back(std::move(chunk));
}

void Writer::take_over(const ChunkDraft& chunk) {
  written_ += chunk.written;
  crc_ = chunk.file_crc;
  if (chunk.written == chunk.head.size() + chunk.body.size() + chunk.tail.size()) return;
  Buffer rest;
  for (const Buffer* part : {&chunk.head, &chunk.body, &chunk.tail, &std::as_const(pending_)}) {
    rest.append(part->bytes());
  }
  rest.erase_front(chunk.written);
  pending_ = std::move(rest);
}

void Writer::hand_on(const ChunkDraft& chunk) {
  // A small chunk goes out in one call, and a large one without a copy.
  pending_.append(chunk.head.bytes());
  Bytes body = chunk.body.bytes();
  if (body.size() >= write_size && !stalled_ && write_pending().ok()) {
    std::ignore = write_some_of(body);  // What is left is tried again, with the tail.
  }
  pending_.append(body);
  pending_.append(chunk.tail.bytes());
}

/// Leaves in `bytes` what the file did not take.
Status Writer::write_some_of(Bytes& bytes) {
  while (!bytes.empty()) {
    const Result<size_t> count = file_->write_some(bytes);
    stalled_ = !count.ok();
    if (stalled_) return count.status();
    crc_ = crc32(bytes.first(*count), crc_);
    written_ += *count;
    bytes = bytes.subspan(*count);
  }
  return {};
}

Status Writer::write_pending() {
  if (!pending_.empty() && sealing_->is_writing()) place_all();
  Bytes rest = pending_.bytes();
  Status status = write_some_of(rest);
  pending_.erase_front(pending_.size() - rest.size());
  return status;
}

uint64_t Writer::open_size_if_closed() const {
  return open_chunk_size() + open_messages_ * sizeof(MessageIndex::Entry);
}

uint64_t Writer::size_if_closed() const {
  // The headers, indexes and statistics that are not made until a chunk or the file ends.
  constexpr uint64_t fixed_size = 512;
  constexpr uint64_t size_per_channel = 40;
  return position() + size_behind_ + open_size_if_closed() + summary_size_ +
         (behind_.size() + 1) * (fixed_size + message_counts_.size() * size_per_channel);
}

Status Writer::write_summary() {
  for (size_t i = 0; i < message_counts_.size(); ++i) {
    statistics_.channel_message_counts[static_cast<uint16_t>(i + 1)] = message_counts_[i];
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
