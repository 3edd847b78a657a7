#pragma once

#include <memory>
#include <optional>
#include <string>

#include "source/crash_journal.h"
#include "source/file_facts.h"
#include "source/file_reader.h"
#include "source/pooled_file.h"
#include "source/spooled_pipe.h"

namespace tailrace::source {

/// One file or pipe among the sources, with its reader. For one thread.
class SourceFile {
 public:
  /// Opens `setup.path`, unless `setup.file` is a copy of all that it holds. If it is to be
  /// followed, a pipe is not waited for.
  static Result<std::unique_ptr<SourceFile>> open(FileReader::Setup setup, bool is_followed);

  const std::string& path() const { return path_; }
  /// Its place among the sources.
  uint64_t origin() const { return setup_.origin; }
  /// As of its opening.
  const FileFacts& facts() const { return facts_; }
  FileStatus status() const;
  /// Null until the file is long enough to tell its format.
  const FileReader* reader() const { return reader_.get(); }
  const CrashJournal& journal() const { return journal_; }
  /// Null unless it is a pipe that is followed.
  SpooledPipe* pipe() const { return pipe_.get(); }

  /// Whether it lacks its end, and may still get it.
  bool may_grow() const;
  bool has_been_read() const { return reader_ && reader_->status().bytes > 0; }
  /// Whether all of it was copied to a nameless file, which cannot grow.
  bool is_copy() const { return is_copy_; }
  bool is_deleted() const { return setup_.file->is_deleted(); }
  /// How the bytes that were read have changed since, if they have.
  std::optional<std::string> find_rewriting() const;

  /// As FileReader's.
  Status poll(const FileReader::Emit& emit, const Pass& pass);
  void forget(const FileReader::Emit& emit);

  void rename(std::string path);
  void note_writer(bool is_there) { has_writer_ = is_there; }
  /// Nothing more is read of it.
  void give_up() { is_given_up_ = true; }
  /// Makes the next poll() begin at its start, with this pool and ledger.
  void start_over(std::shared_ptr<ChannelPool> pool, std::shared_ptr<Ledger> ledger);

 private:
  Status unpack_if_compressed();
  Status open_reader_if_possible(bool is_whole);
  Status read_news(const FileReader::Emit& emit, const Pass& pass);
  /// For status(), and for find_rewriting() to compare with.
  void remember_state(bool has_grown);
  /// Reads the file's last bytes and its journal, if its writer has died.
  Status finish_if_abandoned(const FileReader::Emit& emit, const Pass& pass);
  void report_cut();
  bool may_be_repaired() const;
  /// Stands for the bytes that were read.
  uint32_t sample() const;

  FileReader::Setup setup_;
  std::string path_;
  FileFacts facts_;
  std::optional<FileFacts> facts_when_finished_;
  std::weak_ptr<PooledFile> pooled_;
  std::unique_ptr<SpooledPipe> pipe_;
  std::unique_ptr<FileReader> reader_;
  CrashJournal journal_;
  bool is_copy_ = false;
  bool is_cut_ = false;  ///< Whether its compressed data ends within a frame.
  bool is_given_up_ = false;
  std::optional<bool> has_writer_;
  Time last_rows_at_ = 0;
  uint32_t sample_ = 0;
};

}  // namespace tailrace::source
