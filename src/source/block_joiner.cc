#include "source/block_joiner.h"

namespace tailrace::source {
namespace {

constexpr size_t blocks_in_a_join = 32;
/// What lies between two blocks, such as an attachment, would be read with each load.
constexpr uint64_t widest_gap = uint64_t{64} << 10;

}  // namespace

void BlockJoiner::add(const std::shared_ptr<const Segment>& segment,
                      std::shared_ptr<const Block> block, const Unpacked& unpacked,
                      const std::vector<MessageChunkPtr>& chunks, Updates& updates) {
  uint64_t bytes = 0;
  for (const Buffer& buffer : unpacked.buffers) bytes += buffer.size();
  const bool follows_on = !blocks_.empty() && segment == segment_ && !block->inherits_runs() &&
                          block->offset() - blocks_.back()->end() <= widest_gap &&
                          bytes_ + bytes <= Block::target_size;
  if (!follows_on) finish(updates);
  segment_ = segment;
  blocks_.push_back(std::move(block));
  for (const MessageChunkPtr& chunk : chunks) chunks_[chunk->group()].push_back(chunk);
  bytes_ += bytes;
  held_.insert(unpacked.identities().distinct);
  if (blocks_.size() == blocks_in_a_join) join(updates);
}

void BlockJoiner::finish(Updates& updates) {
  if (blocks_.size() > 1) join(updates);
  *this = {};
}

void BlockJoiner::join(Updates& updates) {
  const auto block =
      std::make_shared<Block>(segment_, blocks_.front()->offset(), blocks_.back()->end());
  block->set_joined(blocks_, held_);
  for (auto& [key, parts] : chunks_) {
    store::ChunkInfo info;
    for (const store::ChunkPtr& part : parts) info.include(part->info());
    const auto joined = std::make_shared<const MessageChunk>(std::move(info), block, key.role);
    for (const store::ChunkPtr& part : parts) joined->inherit_faults(*part);
    updates[key.channel->recording].replacements.push_back(
        {std::exchange(parts, {joined}), {joined}});
  }
  blocks_ = {block};
}

}  // namespace tailrace::source
