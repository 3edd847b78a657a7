#include "log/folder_sink.h"

#include "base/errors.h"

namespace tailrace::detail {
namespace {

constexpr uint64_t default_rotate_size = uint64_t{1} << 30;

uint64_t rotate_size_of(const FileOptions& options) {
  return options.rotate_size.value_or(
      std::min(default_rotate_size, options.keep_bytes.value_or(UINT64_MAX) / 4));
}

bool has_time(const mcap::Row& row) {
  return row.channel->role == mcap::Role::temporal && !row.copied_at;
}

}  // namespace

FolderSink::FolderSink(FileSeries series, mcap::ProfileOptions profile, const FileOptions& options,
                       ErrorLog& errors)
    : profile_(std::move(profile)),
      options_(options),
      rotate_size_(rotate_size_of(options)),
      errors_(errors),
      series_(std::move(series)),
      pruner_(options, rotate_size_) {}

Status FolderSink::start() {
  if (options_.prune_earlier_runs) {
    TR_ASSIGN(const auto earlier, series_.find_earlier_runs());
    for (const auto& path : earlier) pruner_.add(path);
    // First, in case they have filled the disk.
    errors_.check(pruner_.prune(Pruner::OpenFile::unsafe));
  }
  Result<std::unique_ptr<FileSink>> opened = open_next();
  if (!opened.ok() && pruner_.is_over_caps() && !is_lack_of_descriptors(opened.status())) {
    // The last of them may be what fills it, and then nothing would ever be recorded again.
    errors_.check(pruner_.prune(Pruner::OpenFile::safe));
    opened = open_next();
  }
  TR_ASSIGN(file_, std::move(opened));
  return {};
}

Result<std::unique_ptr<FileSink>> FolderSink::open_next() {
  TR_ASSIGN(CreatedFile created, series_.create_next());
  const std::filesystem::path path = created.path;
  mcap::ProfileOptions profile = profile_;
  profile.series_file = path.filename();
  auto opened =
      FileSink::open(std::move(created), std::move(profile), options_, background_, errors_);
  std::error_code ignored;
  if (!opened.ok()) std::filesystem::remove(path, ignored);
  return opened;
}

bool FolderSink::begins_again(const mcap::Row& next) {
  return rotate_if_due(real_time_is_up_ || log_time_is_up(next), file_->size_of(next));
}

bool FolderSink::begins_again(const Attachment& next) {
  return rotate_if_due(real_time_is_up_, next.data.size());
}

bool FolderSink::rotate_if_due(bool time_is_up, uint64_t needed) {
  if (!start_ || !may_open_ || !(time_is_up || is_too_full(needed))) return false;
  // Even a stalled file is left when its time is up, since the fault may be its own.
  errors_.check(file_->flush(Flush::timed));
  // If no new file opens, the old one goes on. That is better than losing messages.
  Result<std::unique_ptr<FileSink>> opened = open_next();
  may_open_ = errors_.check(opened.status());
  if (!may_open_) return false;

  if (on_file_) on_file_(**opened);
  const std::shared_ptr<FileSink> old = std::exchange(file_, *std::move(opened));
  background_->post([this, old] {
    const bool is_whole = errors_.check(old->finish());
    if (pruner_.has_caps()) pruner_.add(old->path(), is_whole);
  });
  start_.reset();
  size_limit_ = 0;
  real_time_is_up_ = false;
  return true;
}

bool FolderSink::log_time_is_up(const mcap::Row& next) const {
  return options_.rotate_every && has_time(next) && start_ && start_->log_time &&
         next.log_time - *start_->log_time >= options_.rotate_every->count();
}

bool FolderSink::is_too_full(uint64_t needed) {
  if (file_->size_if_closed() + needed <= size_limit_ || file_->is_stalled()) return false;
  // Compression makes room, which only ending the chunk shows. Little is not worth another chunk.
  if (!errors_.check(file_->flush(Flush::timed))) return false;
  return file_->size_if_closed() + std::max(needed, size_limit_ / 16) > size_limit_;
}

void FolderSink::caught_up() {
  // Also if that fails, since it may be the room that was missing.
  prune_behind(errors_.check(file_->flush(Flush::timed)));
  // However much is retained, a file has room for messages of its own.
  size_limit_ = std::max(rotate_size_, file_->size_if_closed() + rotate_size_ / 2);
}

void FolderSink::prune_behind(bool has_copies) {
  if (!pruner_.has_caps()) return;
  owes_pruning_ = !has_copies;
  // The task that closes this file comes later.
  background_->post([this, has_copies, &file = *file_] {
    if (!pruner_.is_over_caps()) return;
    const bool is_safe =
        has_copies && (options_.sync == SyncPolicy::never || errors_.check(file.sync()));
    errors_.check(pruner_.prune(is_safe ? Pruner::OpenFile::safe : Pruner::OpenFile::unsafe));
  });
}

void FolderSink::note_own_content() {
  // Before the limit is known, all is of what the file starts with.
  if (!start_ && size_limit_ > 0) start_ = {std::chrono::steady_clock::now()};
}

Status FolderSink::write(const mcap::Row& row) {
  note_own_content();
  if (start_ && !start_->log_time && has_time(row)) start_->log_time = row.log_time;
  return file_->write(row);
}

Status FolderSink::write(const Attachment& attachment, Time log_time) {
  note_own_content();
  return file_->write(attachment, log_time);
}

Status FolderSink::flush(Flush reason) {
  may_open_ = true;
  real_time_is_up_ = options_.rotate_every && start_ &&
                     std::chrono::steady_clock::now() - start_->real_time >= *options_.rotate_every;
  TR_TRY(file_->flush(reason));
  if (owes_pruning_) prune_behind(/*has_copies=*/true);
  return {};
}

bool FolderSink::needs_tick() const {
  const auto next_doze = std::chrono::steady_clock::now() + doze_interval;
  return file_->needs_tick() || (options_.rotate_every && start_ && !real_time_is_up_ &&
                                 next_doze - start_->real_time >= *options_.rotate_every);
}

Status FolderSink::close() { return file_->close(); }

void FolderSink::on_each_file(const FileHook& hook) {
  on_file_ = hook;
  hook(*file_);
}

}  // namespace tailrace::detail
