#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/file.h"
#include "source/rrd/frame.h"

namespace tailrace::source::rrd {

/// Walks the frames of a file that may grow, and of any files that were appended to it. After
/// damage, it searches for the next frame.
class Scanner {
 public:
  /// What is read for frames that prove damaged is at most this many times the file's size, and the
  /// allowance.
  static constexpr uint64_t most_passes = 64;
  static constexpr uint64_t allowance = uint64_t{64} << 20;

  /// `on_damage` hears once of each stretch that is skipped.
  Scanner(std::shared_ptr<const InputFile> file, std::function<void(std::string)> on_damage)
      : file_(std::move(file)), on_damage_(std::move(on_damage)) {}

  /// The next whole frame in the first `file_size` bytes, other than an End. Nothing if there is
  /// none yet. An error means that the file cannot be read.
  Result<std::optional<Frame>> next(uint64_t file_size, bool stop_at_end);
  /// Says that the content of the frame that next() just gave is damaged. It may have been cut
  /// short, so the search begins inside it.
  void reject(const Frame& frame, const Status& reason);

  uint64_t offset() const { return offset_; }
  /// Whether the last thing that it passed is an End.
  bool is_at_end() const { return is_at_end_; }
  /// Whether its searches have reached their limit, after which it gives no frame.
  bool has_given_up() const { return has_given_up_; }
  /// Of the first header. Empty until that is read.
  const std::string& version() const { return version_; }

 private:
  /// False if it needs more of the file.
  using Moved = Result<bool>;

  Result<Buffer> peek(size_t most) const;
  Moved step(std::optional<Frame>& frame);
  Moved pass_header(Bytes head);
  Moved pass_end(uint64_t length);
  Moved pass_frame(Bytes head, std::optional<Frame>& frame);
  Moved search();
  void lose(uint64_t offset, const Status& reason);
  bool arrive(uint64_t offset, bool is_end);

  std::shared_ptr<const InputFile> file_;
  std::function<void(std::string)> on_damage_;
  uint64_t file_size_ = 0;
  uint64_t offset_ = 0;
  bool is_at_end_ = false;
  bool is_lost_ = false;
  bool has_given_up_ = false;
  uint64_t body_read_ = 0;  ///< How much of the last frame that was tried.
  uint64_t wasted_ = 0;
  uint64_t declared_end_ = 0;  ///< Of the last frame that was tried.
  std::string version_;
};

}  // namespace tailrace::source::rrd
