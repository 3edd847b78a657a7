#include "cli/output.h"

#include <unistd.h>

#include "cli/terminal.h"

namespace tailrace::cli {

Output::Output()
    : file_(standard_output()),
      is_terminal_(::isatty(STDOUT_FILENO) == 1),
      is_stream_(is_terminal_ || ::lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0) {}

Status Output::write(std::string_view text) {
  constexpr size_t buffer_size = size_t{1} << 16;
  buffer_ += text;
  return buffer_.size() >= buffer_size ? flush() : Status();
}

Status Output::flush() {
  // A pipe often ends on the same terminal, as with `| head` or `| jq`.
  if (is_stream_) ProgressLine::dismiss();
  Status status = file_->write(to_bytes(buffer_));
  buffer_.clear();
  return status;
}

Status Output::close() {
  TR_TRY(flush());
  return file_->close();
}

Status print(std::string_view text) {
  Output output;
  TR_TRY(output.write(text));
  return output.close();
}

}  // namespace tailrace::cli
