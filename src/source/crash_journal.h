#pragma once

#include <memory>
#include <optional>

#include "log/journal/link.h"
#include "source/file_reader.h"

namespace tailrace::source {

/// The journal that an unfinished file names. Once its writer is gone, it gives the messages that
/// had not reached the file. For one thread.
class CrashJournal {
 public:
  /// Looks whether there is one, that has not been read, and whose writer is gone.
  Result<bool> is_ready(const FileReader::Setup& file);
  /// Comes after the file was read to its end, since what both hold counts for the first. Damage is
  /// a problem. After an error, it may be called again.
  Status read(FileReader::Setup file, const FileReader::Emit& emit, Pass pass);

  /// Whether it may become ready, of which no notification need tell.
  bool is_awaited() const { return link_ && !was_read_; }
  bool was_read() const { return was_read_; }
  /// Null unless it was read.
  FileReader* reader() const { return reader_.get(); }

 private:
  std::optional<detail::journal::Link> link_;
  uint64_t sought_at_size_ = 0;
  bool was_read_ = false;
  std::unique_ptr<FileReader> reader_;
};

}  // namespace tailrace::source
