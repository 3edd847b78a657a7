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
      series_(std::move(series)) {
  if (!options.keep && !options.keep_bytes) return;
  pruner_.emplace(options, rotate_size_);
  if (!options.prune_earlier_runs) return;
  for (const auto& path : series_.earlier_files()) pruner_->add(path);
}

Status FolderSink::start() {
  TR_ASSIGN(file_, open_next());
  return {};
}

Result<std::unique_ptr<FileSink>> FolderSink::open_next() {
  TR_ASSIGN(CreatedFile created, series_.create_next());
  const std::filesystem::path path = created.path;
  auto opened = FileSink::open(std::move(created), profile_, options_, background_, errors_);
  std::error_code ignored;
  if (!opened.ok()) std::filesystem::remove(path, ignored);
  return opened;
}

bool FolderSink::begins_again(const mcap::Row& next) {
  if (!start_ || !may_open_ || file_->is_stalled()) return false;
  if (!is_too_old(next) && !is_too_full(next)) return false;

  // If either step fails, the open file goes on. That is better than losing messages.
  if (!errors_.check(file_->flush(Flush::timed))) return false;
  Result<std::unique_ptr<FileSink>> opened = open_next();
  may_open_ = errors_.check(opened.status());
  if (!may_open_) return false;

  const std::shared_ptr<FileSink> old = std::exchange(file_, *std::move(opened));
  background_->post([this, old] {
    errors_.check(old->finish());
    if (pruner_) pruner_->add(old->path());
  });
  start_.reset();
  size_limit_ = 0;
  real_time_is_up_ = false;
  return true;
}

bool FolderSink::is_too_old(const mcap::Row& next) const {
  if (real_time_is_up_) return true;
  return options_.rotate_every && has_time(next) && start_ && start_->log_time &&
         next.log_time - *start_->log_time >= options_.rotate_every->count();
}

bool FolderSink::is_too_full(const mcap::Row& next) {
  const uint64_t needed = file_->size_of(next);
  if (file_->size_if_closed() + needed <= size_limit_) return false;
  // Compression makes room, which only ending the chunk shows. Little is not worth another chunk.
  if (!errors_.check(file_->flush(Flush::timed))) return false;
  return file_->size_if_closed() + std::max(needed, size_limit_ / 16) > size_limit_;
}

void FolderSink::caught_up() {
  is_pruning_due_ = pruner_.has_value();
  if (errors_.check(file_->flush(Flush::timed))) prune_in_background();
  // However much is retained, a file has room for messages of its own.
  size_limit_ = std::max(rotate_size_, file_->size_if_closed() + rotate_size_ / 2);
}

void FolderSink::prune_in_background() {
  if (!std::exchange(is_pruning_due_, false)) return;
  background_->post([this] {
    if (pruner_) errors_.check(pruner_->prune());
  });
}

Status FolderSink::write(const mcap::Row& row) {
  // Before the limit is known, the rows are the copies that the file starts with.
  if (!start_ && size_limit_ > 0) start_ = {std::chrono::steady_clock::now()};
  if (start_ && !start_->log_time && has_time(row)) start_->log_time = row.log_time;
  return file_->write(row);
}

Status FolderSink::flush(Flush reason) {
  may_open_ = true;
  real_time_is_up_ = options_.rotate_every && start_ &&
                     std::chrono::steady_clock::now() - start_->real_time >= *options_.rotate_every;
  TR_TRY(file_->flush(reason));
  prune_in_background();
  return {};
}

Status FolderSink::close() { return file_->close(); }

}  // namespace tailrace::detail
