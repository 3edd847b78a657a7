#include "source/ros/db3_file.h"

#include <algorithm>

#include "base/errors.h"
#include "mcap/side_channel.h"
#include "source/fingerprint.h"
#include "source/ros/bag_folder.h"
#include "source/spooled_pipe.h"

namespace tailrace::source::ros {

using End = Db3Tables::Listing::End;
using State = FileStatus::State;

Result<std::unique_ptr<FileReader>> Db3File::open(const Setup& setup) {
  auto reader = std::make_unique<Db3File>(setup);
  TR_TRY(reader->tables_->check_kind());
  return reader;
}

Db3File::Db3File(Setup setup)
    : MessageFile(std::move(setup)),
      tables_(std::make_shared<Db3Tables>(this->setup().path, this->setup().file)) {
  edit_status().profile = mcap::ros2_profile;
  edit_status().end_marker = "metadata.yaml beside it";
}

bool Db3File::is_closed() const {
  const uint64_t last_id = std::max<uint64_t>(next_id_, 1) - 1;
  return was_closed_by_recorder(setup().path) || tables_->has_closing_summary(last_id);
}

Status Db3File::read_new(const Emit& emit, const Pass& pass) {
  if (status().state == State::finished) return {};
  // Any page may be needed at any time, so a pipe is read once it is whole, and none of it is let
  // go.
  if (!is_pipe(setup().path)) {
    edit_status().bytes_read = status().bytes;
  } else if (!pass.has_ended) {
    return {};
  }
  // Asked before reading, so that no row can come between the last one read and the answer.
  bool was_closed = is_closed();
  if (segments().empty()) TR_TRY(begin(was_closed));
  Result<bool> is_at_end = read_rows(emit, pass);
  if (is_at_end.ok() && *is_at_end && !was_closed && is_closed()) {
    was_closed = true;
    is_at_end = read_rows(emit, pass);
  }
  Status outcome = is_at_end.status();
  if (outcome.ok() && *is_at_end && (was_closed || !pass.following)) {
    outcome = declare_topics(nullptr);
  }
  publish(emit);
  if (outcome.code() == StatusCode::damaged) {
    // A bag that is being written or copied may not have all its tables yet.
    TR_ASSIGN(const SqliteFile::Version version, tables_->database().version());
    if (version.is_whole && (was_closed || !pass.following)) give_up(outcome);
    return {};
  }
  if (was_closed && !(outcome.ok() && *is_at_end)) edit_status().end_marker = "last page";
  if (outcome.ok() && *is_at_end && was_closed) edit_status().state = State::finished;
  return outcome;
}

Status Db3File::begin(bool is_closed) {
  // Until its log is written back, one new database is much like another.
  uint64_t salt = 0;
  if (const auto log = open_input(tables_->database().write_ahead_log()); log.ok()) {
    const Result<Fingerprint> fingerprint = take_fingerprint(**log);
    if (fingerprint.ok() && fingerprint->size > 0) salt = fingerprint->hash;
  }
  TR_ASSIGN(const SqliteFile::Version version, tables_->database().version());
  return begin_container(tables_, is_closed && version.is_whole, salt);
}

Result<bool> Db3File::read_rows(const Emit& emit, const Pass& pass) {
  pass.progress.begin("Reading", status().bytes);
  if (next_id_ == 0) {
    // Leaves room for them to unpack.
    block_size_ = Block::target_size / (tables_->has_compressed_messages() ? 8 : 1);
  }
  while (!pass.stop.stop_requested()) {
    TR_ASSIGN(const Db3Tables::Listing listing, tables_->list(next_id_, block_size_));
    TR_TRY(add_rows(listing));
    publish(emit);
    pass.progress.done += listing.group.uncompressed_size;
    if (listing.end == End::full) continue;
    if (listing.end != End::damaged) return listing.end == End::last;
    if (!skip_damage(listing.damage)) return listing.damage;
  }
  return false;
}

Status Db3File::add_rows(const Db3Tables::Listing& listing) {
  const mcap::ChunkGroup& group = listing.group;
  if (group.counts.empty()) return {};
  TR_TRY(declare_topics(&group));
  if (is_following() && listing.end != End::full) {
    TR_ASSIGN(Block::Content content, segment().read(group.offset, group.records_end));
    add_block(group.offset, group.records_end, std::move(content));
  } else {
    TR_TRY(add_indexed(group));
  }
  next_id_ = group.records_end;
  return {};
}

Status Db3File::declare_topics(const mcap::ChunkGroup* group) {
  using Count = mcap::ChunkGroup::ChannelCount;
  ChannelTable& channels = *segment().channels;
  const auto is_known = [&](const Count& count) {
    return channels.find(count.channel_id) != nullptr;
  };
  if (group != nullptr && std::ranges::all_of(group->counts, is_known)) return {};
  TR_ASSIGN(std::vector<Declaration> topics, tables_->topics(setup().pool->message_types()));
  for (Declaration& topic : topics) {
    if (group == nullptr ||
        std::ranges::binary_search(group->counts, topic.channel.id, {}, &Count::channel_id)) {
      channels.add(std::move(topic));
    }
  }
  return {};
}

bool Db3File::skip_damage(const Status& damage) {
  const std::optional<uint64_t> sound = tables_->find_sound_row(next_id_);
  if (!sound) return false;
  segment().report_damage(
      concat("skipped the rows ", next_id_, " to ", *sound - 1, ": ", damage.message()));
  leave_gap();
  next_id_ = *sound;
  return true;
}

}  // namespace tailrace::source::ros
