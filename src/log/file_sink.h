#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "log/background.h"
#include "log/destination.h"
#include "log/error_log.h"
#include "log/file_series.h"
#include "mcap/profile_writer.h"

namespace tailrace::detail {

/// Writes one MCAP file. While the file takes no more, it holds a few chunks and refuses the rest.
class FileSink : public Destination {
 public:
  static Result<std::unique_ptr<FileSink>> open(CreatedFile file, mcap::ProfileOptions profile,
                                                const FileOptions& options,
                                                std::shared_ptr<BackgroundQueue> background,
                                                ErrorLog& errors);

  Status write(const mcap::Row& row) override;
  Status write(const Attachment& attachment, Time log_time) override;
  Status write(const Metadata& metadata) override;
  Status flush(Flush reason) override;
  Status close() override;
  bool needs_tick() const override;
  void on_each_file(const FileHook& hook) override { hook(*this); }

  /// Closes the file without waiting for the background queue, and so from a task of it.
  Status finish();
  /// Syncs what has been written, and the file's name. For a task of the queue, or while it is
  /// idle.
  Status sync();

  const std::filesystem::path& path() const { return path_; }
  uint64_t id() const { return writer_.file_id(); }
  // Copies do not count.
  uint64_t rows_taken() const { return rows_taken_; }
  uint64_t rows_written() const { return rows_taken_ - writer_.unwritten_rows(); }
  /// Returns once that many are written, or a write has failed.
  void write_up_to(uint64_t rows);
  bool is_stalled() const { return writer_.stalled(); }
  /// At most about this, since the open chunk is taken not to compress.
  uint64_t size_if_closed() const { return writer_.size_if_closed() + unwritten_runs_size_; }
  /// What the row would add to that.
  uint64_t size_of(const mcap::Row& row) const;

 private:
  FileSink(std::filesystem::path path, mcap::ProfileWriter writer, const FileOptions& options,
           std::shared_ptr<BackgroundQueue> background, ErrorLog& errors);

  Status write_chunk(mcap::Writer::Pace pace = mcap::Writer::Pace::now);
  Status write_document(const auto& record);

  const std::filesystem::path path_;
  const SyncPolicy sync_policy_;
  const std::chrono::milliseconds sync_interval_;
  ErrorLog& errors_;
  mcap::ProfileWriter writer_;
  const std::shared_ptr<BackgroundQueue> background_;

  Status stall_;                   ///< Why the last write failed.
  std::vector<bool> has_channel_;  ///< By number.
  uint64_t rows_taken_ = 0;
  uint64_t unwritten_runs_size_ = 0;
  uint64_t synced_size_ = 0;
  std::chrono::steady_clock::time_point last_sync_;
  bool name_is_synced_ = false;
  std::atomic<bool> sync_failed_ = false;
};

}  // namespace tailrace::detail
