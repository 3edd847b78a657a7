#include "source/spooled_pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/errors.h"

namespace tailrace::source {

bool is_pipe(const std::string& path) {
  std::error_code unknown;
  return path == "-" || std::filesystem::is_fifo(path, unknown);
}

Result<std::unique_ptr<SpooledPipe>> SpooledPipe::open(const std::string& path) {
  auto pipe = std::make_unique<SpooledPipe>();
  pipe->path_ = path;
  TR_ASSIGN(pipe->spool_, create_scratch(scratch_folder()));
  if (path == "-") pipe->pipe_ = Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  TR_TRY(pipe->reopen());
  return pipe;
}

Status SpooledPipe::reopen() {
  if (path_ == "-") return {};
  pipe_ = Descriptor(::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  return pipe_.valid() ? Status() : os_error("cannot open", path_);
}

Status SpooledPipe::pump() {
  // A writer that is ahead waits for the rest, and does not fill the disk.
  constexpr size_t most_bytes = size_t{4} << 20;
  Buffer buffer;
  const std::span<std::byte> space = buffer.extend(size_t{1} << 16);
  for (size_t copied = 0; copied < most_bytes && !has_ended();) {
    // A named pipe that no writer has opened yet reads as ended, but is not ready.
    if (pollfd wait{pipe_.get(), POLLIN, 0}; ::poll(&wait, 1, 0) <= 0) break;
    const ssize_t count = ::read(pipe_.get(), space.data(), space.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) break;
    const Status status =
        count < 0 ? os_error("cannot read", path_) : spool_->write(space.first(count));
    if (count == 0 || !status.ok()) pipe_ = Descriptor();
    TR_TRY(status);
    copied += count;
  }
  return {};
}

void SpooledPipe::discard_before(uint64_t offset) const {
  // Readers look back a little, and at a format's header.
  constexpr uint64_t margin = uint64_t{16} << 20;
  const uint64_t end = offset / margin * margin;
  if (end > 2 * margin) spool_->punch_hole(margin, end - 2 * margin);
}

}  // namespace tailrace::source
