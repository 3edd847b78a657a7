#include "cli/output.h"

#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "cli/terminal.h"

namespace tailrace::cli {

namespace fs = std::filesystem;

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

Status replace_file(const std::string& path,
                    const std::function<Status(const std::string& temporary)>& write) {
  std::error_code unknown;
  if (fs::exists(path, unknown) && !fs::is_regular_file(path, unknown)) return write(path);
  // Absolute, so that DuckDB takes it for neither a URL nor a home folder; and past any link.
  const fs::path target = fs::weakly_canonical(fs::absolute(path, unknown), unknown);
  if (::access(target.parent_path().c_str(), W_OK) != 0) return os_error("cannot create", path);
  const std::string temporary = concat(target.string(), ".", ::getpid(), ".part");
  Status status = write(temporary);
  if (status.ok() && std::rename(temporary.c_str(), target.c_str()) != 0) {
    status = os_error("cannot replace", path);
  }
  if (!status.ok()) fs::remove(temporary, unknown);
  return status;
}

}  // namespace tailrace::cli
