#include "source/message_chunk.h"

#include <algorithm>

namespace tailrace::source {
namespace {

void read_user_times(std::span<const RunTable::Match> matches, std::string_view timeline,
                     Times& times) {
  for (size_t row = 0; row < matches.size(); ++row) {
    const auto& [run, index] = matches[row];
    if (run == nullptr) continue;
    const auto found = std::ranges::find(run->timelines, timeline, &mcap::Run::Timeline::name);
    if (found != run->timelines.end()) times[row] = found->times.at(index);
  }
}

}  // namespace

MessageChunk::MessageChunk(store::ChunkInfo info, std::shared_ptr<const Block> block,
                           mcap::Role role)
    : EncodedChunk(std::move(info), block->segment().context.residency),
      block_(std::move(block)),
      role_(role) {}

Result<std::shared_ptr<const store::Rows>> MessageChunk::load(store::Keep keep) const {
  TR_ASSIGN(const auto unpacked, block_->load(keep));
  if (keep == store::Keep::yes) block_->note_reader(shared_from_this());
  Content content{unpacked};
  std::span<const RunTable::Match> matches;
  if (const auto found = unpacked->groups.find(group()); found != unpacked->groups.end()) {
    content.rows = rows_in(found->second);
    matches = found->second.matches;
  }
  content.may_be_partial = !matches.empty();
  content.read_user_times = std::bind_front(read_user_times, matches);
  return to_rows(std::move(content));
}

Result<StoredMessages> MessageChunk::load_stored(store::Keep keep) const {
  StoredMessages messages;
  TR_ASSIGN(messages.owner, block_->load(keep));
  const auto found = messages.owner->groups.find(this->group());
  if (found == messages.owner->groups.end()) return messages;
  const Group& group = found->second;
  const std::span<const store::Row> rows = rows_in(group);
  messages.all.reserve(rows.size());
  for (const store::Row& row : rows)
    messages.all.push_back(group.message(&row - group.rows.data()));
  return messages;
}

std::span<const store::Row> MessageChunk::rows_in(const Group& group) const {
  const auto& row = info().static_row;
  if (!row) return group.rows;
  const std::span<const store::Row> equal = std::ranges::equal_range(
      group.rows, store::Rank{row->logged_at, row->id}, {}, &store::Row::rank);
  return equal.first(std::min<size_t>(equal.size(), 1));
}

}  // namespace tailrace::source
