#include "mcap/index_check.h"

#include "mcap/codec.h"

namespace tailrace::mcap {

bool IndexCheck::walk_to(uint64_t end) {
  while (offset_ < end) {
    const Head head = probe_.head(offset_).value_or(Head());
    if (!head.is_possible() || head.opcode == Opcode::chunk || head.opcode == Opcode::message) {
      return false;
    }
    if (head.opcode == Opcode::attachment) ++attachment_count_;
    if (head.opcode == Opcode::metadata) ++metadata_count_;
    offset_ = head.end();
  }
  return offset_ == end;
}

bool IndexCheck::add(Bytes chunk_index) {
  ChunkIndex index;
  if (!parse_into(index, chunk_index) || !walk_to(index.chunk_start_offset)) return false;
  const Head chunk = probe_.head(offset_).value_or(Head());
  if (chunk.opcode != Opcode::chunk || chunk.end() != offset_ + index.chunk_length ||
      probe_.number<uint64_t>(chunk.body()) != index.message_start_time ||
      probe_.number<uint64_t>(chunk.body() + 8) != index.message_end_time ||
      probe_.number<uint64_t>(chunk.body() + 16) != index.uncompressed_size) {
    return false;
  }
  offset_ = chunk.end();
  for (size_t left = index.message_index_offsets.size(); left > 0; --left) {
    const Head head = probe_.head(offset_).value_or(Head());
    if (head.opcode != Opcode::message_index || !head.is_possible()) return false;
    const auto listed =
        index.message_index_offsets.find(probe_.number<uint16_t>(head.body()).value_or(0));
    if (listed == index.message_index_offsets.end() || listed->second != offset_) return false;
    offset_ = head.end();
  }
  const bool has_messages = !index.message_index_offsets.empty() || index.message_end_time == 0;
  return has_messages && offset_ == index.end() &&
         probe_.head(offset_).value_or(Head()).opcode != Opcode::message_index;
}

bool IndexCheck::matches(const AttachmentIndex& index) {
  const Head head = probe_.head(index.offset).value_or(Head());
  const uint64_t name = head.body() + 20;
  const uint64_t media_type = name + index.name.size() + 4;
  return head.opcode == Opcode::attachment && head.end() == index.offset + index.length &&
         probe_.has(name, index.name) && probe_.has(media_type, index.media_type) &&
         probe_.number<uint64_t>(media_type + index.media_type.size()) == index.data_size;
}

}  // namespace tailrace::mcap
