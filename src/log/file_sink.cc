#include "log/file_sink.h"

#include "base/durable.h"
#include "base/errors.h"
#include "base/random_id.h"
#include "base/utf8.h"

namespace tailrace::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// A message's record and its index entry, without its payload.
constexpr uint64_t row_overhead = 47;
/// A channel's tag and its place in the indexes.
constexpr uint64_t channel_overhead = 400;

/// The most that a row takes in the side channel, unless it starts a run.
uint64_t runs_size_of(const mcap::Row& row) { return 12 * (2 + row.timelines.size()); }

}  // namespace

Result<std::unique_ptr<FileSink>> FileSink::open(CreatedFile file, mcap::ProfileOptions profile,
                                                 const FileOptions& options,
                                                 std::shared_ptr<BackgroundQueue> background,
                                                 ErrorLog& errors) {
  profile.file_id = random_id();
  profile.compression = options.compression;
  profile.chunk_size = options.chunk_bytes;
  // A robot may have no other place to write.
  profile.scratch_folder = file.path.parent_path();
  TR_ASSIGN(auto writer, mcap::ProfileWriter::open(std::move(file.file), std::move(profile)));
  return std::unique_ptr<FileSink>(new FileSink(std::move(file.path), std::move(writer), options,
                                                std::move(background), errors));
}

FileSink::FileSink(std::filesystem::path path, mcap::ProfileWriter writer,
                   const FileOptions& options, std::shared_ptr<BackgroundQueue> background,
                   ErrorLog& errors)
    : path_(std::move(path)),
      sync_policy_(options.sync),
      sync_interval_(options.sync_interval),
      errors_(errors),
      writer_(std::move(writer)),
      background_(std::move(background)) {}

uint64_t FileSink::size_of(const mcap::Row& row) const {
  const mcap::ChannelSpec& spec = *row.channel;
  const uint64_t size = row_overhead + runs_size_of(row) + row.payload.size();
  if (spec.number < has_channel_.size() && has_channel_[spec.number]) return size;
  uint64_t description = channel_overhead + spec.topic.size() + spec.schema.data.size();
  for (const auto& [key, value] : spec.metadata) description += key.size() + value.size();
  return size + 2 * description;  // The summary repeats it.
}

Status FileSink::write(const mcap::Row& row) {
  if (is_stalled() && writer_.chunk_is_full()) return stall_;
  TR_TRY(writer_.append(row));
  unwritten_runs_size_ += runs_size_of(row);
  if (!row.copied_at) {
    ++rows_taken_;
    const uint32_t number = row.channel->number;
    if (number >= has_channel_.size()) has_channel_.resize(number + 1);
    if (!has_channel_[number]) has_channel_[number] = true;
  }
  // The row is not lost if this fails, but waits for the next try.
  if (writer_.chunk_is_full()) errors_.check(write_chunk(mcap::Writer::Pace::behind));
  return {};
}

Status FileSink::write_chunk(mcap::Writer::Pace pace) {
  stall_ = writer_.flush(is_stalled() ? mcap::Writer::Pace::now : pace);
  if (stall_.ok()) unwritten_runs_size_ = 0;
  return stall_;
}

void FileSink::write_up_to(uint64_t rows) {
  while (rows_written() < rows) {
    // The chunks that have ended come first, so that the open one may still fill up.
    errors_.check(writer_.has_ended_chunks() ? (stall_ = writer_.write_oldest()) : write_chunk());
    if (!stall_.ok()) return;
  }
}

Status FileSink::write_document(const auto& record) {
  // Only a file that has taken all before it gets one, so that its backlog stays bounded.
  TR_TRY(write_chunk());
  stall_ = writer_.write(record);
  errors_.check(stall_);  // It is not lost, but waits for the next try.
  return {};
}

Status FileSink::write(const Attachment& attachment, Time log_time) {
  return write_document(mcap::Attachment{.log_time = static_cast<uint64_t>(log_time),
                                         .name = attachment.name,
                                         .media_type = attachment.media_type,
                                         .data = {to_bytes(attachment.data)}});
}

Status FileSink::write(const Metadata& metadata) {
  mcap::Metadata record{metadata.name};
  for (const auto& [key, value] : metadata.values) record.metadata[key] = valid_utf8(value);
  // That of a recording which a Relay passes on needs a name of its own in each file.
  if (const auto recording = mcap::read_recording_info(record)) {
    record = mcap::to_metadata(*recording, random_id());
  }
  return write_document(record);
}

bool FileSink::needs_tick() const {
  return is_stalled() || writer_.has_ended_chunks() ||
         (sync_policy_ == SyncPolicy::periodic && synced_size_ != size_if_closed());
}

Status FileSink::flush(Flush reason) {
  // Waiting would let the workers run dry.
  const bool may_lag = reason == Flush::tick && sync_policy_ != SyncPolicy::periodic;
  TR_TRY(write_chunk(may_lag ? mcap::Writer::Pace::soon : mcap::Writer::Pace::now));
  if (reason == Flush::requested) background_->wait_until_idle();
  if (sync_policy_ != SyncPolicy::periodic || (synced_size_ == size_if_closed() && !sync_failed_))
    return {};
  const auto now = Clock::now();
  if (reason != Flush::requested &&
      (now - last_sync_ < sync_interval_ || !background_->is_idle())) {
    return {};
  }
  last_sync_ = now;
  synced_size_ = size_if_closed();
  if (reason == Flush::requested) return sync();
  background_->post([this] { errors_.check(sync()); });
  return {};
}

Status FileSink::sync() {
  Status status = writer_.sync();
  if (status.ok() && !name_is_synced_) status = sync_folder(path_.parent_path());
  name_is_synced_ = name_is_synced_ || status.ok();
  sync_failed_ = !status.ok();
  return status;
}

Status FileSink::close() {
  background_->wait_until_idle();
  return finish();
}

Status FileSink::finish() {
  if (const Status status = write_chunk(); !status.ok()) {
    const uint64_t lost = writer_.unwritten_rows();
    errors_.count_drops(lost);
    // The others count as stored.
    if (sync_policy_ != SyncPolicy::never) errors_.check(sync());
    return within(concat(count_of(lost, "message"), " lost"), status);
  }
  if (sync_policy_ == SyncPolicy::never) return writer_.close();
  TR_TRY(writer_.close(mcap::Sync::yes));
  return name_is_synced_ ? Status() : sync_folder(path_.parent_path());
}

}  // namespace tailrace::detail
