#include "source/message_file.h"

#include "base/errors.h"
#include "source/block_bundle.h"
#include "source/fingerprint.h"

namespace tailrace::source {

using State = FileStatus::State;

MessageFile::MessageFile(Setup setup) : setup_(std::move(setup)), status_{.path = setup_.path} {}

Status MessageFile::poll(const Emit& emit, const Pass& pass) {
  if (status_.state == State::failed) return {};
  following_ = pass.following;
  const Result<uint64_t> size = setup_.file->size();
  if (size.ok()) status_.bytes = *size;
  Status outcome = size.ok() ? read_new(emit, pass) : size.status();
  if (!outcome.ok()) status_.state = State::failed;
  return outcome;
}

void MessageFile::forget(const Emit& emit) {
  joiner_ = {};
  setup_.ledger->forget(*setup_.file);
  for (const auto& each : segments_) {
    for (const Binding* binding : each->channels->topics()) {
      updates_[binding->channel->recording].deleted_files = {setup_.file.get()};
    }
  }
  publish(emit);
}

void MessageFile::begin_segment(std::optional<uint64_t> fingerprint,
                                std::shared_ptr<const Container> container) {
  segments_.push_back(std::make_shared<Segment>(
      Segment{setup_.context, setup_.path, setup_.file, setup_.origin,
              std::make_unique<ChannelTable>(setup_.pool, setup_.context.problems,
                                             setup_.foreign_recording, fingerprint),
              std::move(container)}));
  leave_gap();
  scan_ = {};
}

Status MessageFile::begin_container(std::shared_ptr<const Container> container, bool is_finished,
                                    uint64_t salt) {
  // Two files that are alike so far may yet grow apart.
  std::optional<uint64_t> hash;
  if (is_finished || !following_) {
    TR_ASSIGN(const Fingerprint fingerprint, take_fingerprint(*setup_.file));
    hash = fingerprint.hash + salt;
  }
  begin_segment(hash, std::move(container));
  return {};
}

MessageFile::Added MessageFile::add_block(uint64_t begin, uint64_t end, Block::Content content) {
  const auto block = std::make_shared<Block>(segments_.back(), begin, end);
  // Whoever follows a file is about to ask for its newest rows.
  const store::Keep keep = following_ ? store::Keep::yes : store::Keep::no;
  const auto unpacked = block->scan(std::move(content), scan_, *setup_.ledger, keep);
  const std::vector<MessageChunkPtr> chunks = describe_unpacked(block, *unpacked, updates_);
  if (following_) {
    for (const MessageChunkPtr& chunk : chunks) block->note_reader(chunk);
    joiner_.add(segments_.back(), block, *unpacked, chunks, updates_);
  }
  return {unpacked->faults.empty(), unpacked->ends_in_skipped_chunk};
}

Status MessageFile::add_indexed(const mcap::ChunkGroup& group,
                                const std::optional<mcap::Span>& span) {
  // By the index, so that a damaged chunk does not shift the ordinals of all that follows.
  Ordinals after;
  for (const mcap::ChunkGroup::ChannelCount& count : group.counts) {
    after[count.channel_id] = next_ordinal(scan_.ordinals, count.channel_id) + count.messages;
  }
  if (describe_indexed(segments_.back(), group, span, scan_.ordinals, *setup_.ledger, updates_)) {
    leave_gap();
  } else {
    TR_ASSIGN(Block::Content content, segment().read(group.offset, group.records_end));
    add_block(group.offset, group.records_end, std::move(content));
  }
  for (const auto& [channel_id, next] : after) scan_.ordinals[channel_id] = next;
  return {};
}

Result<size_t> MessageFile::add_some_indexed(std::span<mcap::ChunkGroup> groups,
                                             mcap::SpanReader& spans) {
  Bundled bundled{1};
  if (setup_.options.bundles_blocks && !following_) {
    bundled =
        bundle_groups(segments_.back(), groups, spans, scan_.ordinals, *setup_.ledger, updates_);
  }
  if (!bundled.is_done) {
    for (const mcap::ChunkGroup& group : groups.first(bundled.groups))
      TR_TRY(add_indexed(group, span_of(group, spans)));
  }
  return bundled.groups;
}

void MessageFile::publish(const Emit& emit) {
  for (ChannelPtr& channel : setup_.pool->take_new()) {
    updates_[channel->recording].channels.push_back(channel);
  }
  if (!updates_.empty()) emit(std::exchange(updates_, {}));
}

void MessageFile::give_up(const Status& damage) {
  status_.state = State::failed;
  setup_.context.problems->report({Problem::Kind::damaged_bytes, setup_.path,
                                   "skipped the rest of the file: " + damage.message()});
}

}  // namespace tailrace::source
