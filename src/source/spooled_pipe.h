#pragma once

#include <memory>
#include <string>

#include "base/file.h"

namespace tailrace::source {

/// Whether it is standard input, which is "-", or a named pipe.
bool is_pipe(const std::string& path);

/// Copies what comes through a pipe to a nameless file, without ever waiting, so that it can be
/// followed as any file is. For one thread.
class SpooledPipe {
 public:
  static Result<std::unique_ptr<SpooledPipe>> open(const std::string& path);

  std::shared_ptr<const InputFile> file() const { return spool_; }
  /// To wait on.
  int descriptor() const { return pipe_.get(); }
  /// Whether its last writer has gone.
  bool has_ended() const { return !pipe_.valid(); }

  /// Copies some of what is there.
  Status pump();
  /// After it has ended: waits for the next writer of a named pipe.
  Status reopen();
  /// Gives back the disk's room for what lies well before `offset`, which will not be read again.
  void discard_before(uint64_t offset) const;

 private:
  std::string path_;
  Descriptor pipe_;
  std::shared_ptr<ScratchFile> spool_;
};

}  // namespace tailrace::source
