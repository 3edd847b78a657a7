#pragma once

#include "log/file_sink.h"
#include "log/pruner.h"

namespace tailrace::detail {

/// Writes a series of files, each of which stands alone. Closing and deleting the old ones happens
/// in the background, and only once the new one holds what is retained, and is synced.
class FolderSink final : public Destination {
 public:
  FolderSink(FileSeries series, mcap::ProfileOptions profile, const FileOptions& options,
             ErrorLog& errors);

  /// Opens the first file. No other call may come before it has succeeded.
  Status start();

  bool begins_again(const mcap::Row& next) override;
  bool begins_again(const Attachment& next) override;
  void caught_up() override;
  Status write(const mcap::Row& row) override;
  Status write(const Attachment& attachment, Time log_time) override;
  Status write(const Metadata& metadata) override { return file_->write(metadata); }
  Status flush(Flush reason) override;
  Status close() override;
  bool needs_tick() const override;
  void on_each_file(const FileHook& hook) override;

 private:
  /// When the open file got its first content of its own.
  struct Start {
    std::chrono::steady_clock::time_point real_time;
    std::optional<Time> log_time;
  };

  Result<std::unique_ptr<FileSink>> open_next();
  bool log_time_is_up(const mcap::Row& next) const;
  bool is_too_full(uint64_t needed);
  /// Whether it did. `needed` is the size of what comes next.
  bool rotate_if_due(bool time_is_up, uint64_t needed);
  /// `has_copies` if what is retained has been written to the open file.
  void prune_behind(bool has_copies);
  void note_own_content();

  const mcap::ProfileOptions profile_;
  const FileOptions options_;
  const uint64_t rotate_size_;
  ErrorLog& errors_;
  FileSeries series_;
  Pruner pruner_;  ///< After start(), only the background's tasks change it.
  const std::shared_ptr<BackgroundQueue> background_ = std::make_shared<BackgroundQueue>();

  std::unique_ptr<FileSink> file_;
  FileHook on_file_;
  uint64_t size_limit_ = 0;
  std::optional<Start> start_;
  bool real_time_is_up_ = false;
  bool owes_pruning_ = false;
  bool may_open_ = true;  ///< False from a failure until the next flush.
};

}  // namespace tailrace::detail
