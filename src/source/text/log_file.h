#pragma once

#include "source/message_file.h"
#include "source/text/log_container.h"

namespace tailrace::source::text {

/// Reads a CSV or JSON Lines log as one topic of JSON messages, going on from its last whole line
/// each time it has grown.
class LogFile final : public MessageFile {
 public:
  /// Fails if the text is no such log. `is_whole` says that the file will not grow.
  static Result<std::unique_ptr<FileReader>> open(const Setup& setup, bool is_whole);
  explicit LogFile(Setup setup);

 private:
  Status read_new(const Emit& emit, const Pass& pass) override;
  /// Does nothing if the lines so far are too few.
  Status begin(bool is_final);
  /// Adds a block. Returns whether there was one.
  Result<bool> read_block(bool is_final, bool is_cut);

  std::shared_ptr<LogContainer> container_;
  uint64_t window_size_ = 0;
  uint64_t offset_ = 0;
  uint64_t lines_ = 0;
  std::string doubt_;  ///< The last one that was reported.
};

}  // namespace tailrace::source::text
