#include "log/pruner.h"

#include "base/errors.h"
#include "log/journal/link.h"

namespace tailrace::detail {

namespace fs = std::filesystem;

Pruner::Pruner(const FileOptions& options, uint64_t open_file_bytes)
    : has_caps_(options.keep || options.keep_bytes),
      max_files_(options.keep.value_or(SIZE_MAX) - 1),
      max_bytes_(options.keep_bytes.value_or(UINT64_MAX) - open_file_bytes),
      open_file_bytes_(open_file_bytes) {}

void Pruner::add(const fs::path& closed_file, bool is_whole) {
  std::error_code error;
  const uint64_t size = fs::file_size(closed_file, error);
  if (error == std::errc::no_such_file_or_directory) return;  // Someone has taken it away.
  bytes_ += files_.emplace_back(closed_file, error ? open_file_bytes_ : size).size;
  if (is_whole || files_.size() == 1) newest_whole_ = closed_file;
}

Status Pruner::prune(OpenFile open_file) {
  Status status;
  for (auto file = files_.begin(); file != files_.end() && is_over_caps();) {
    if (open_file == OpenFile::unsafe && file->path == newest_whole_) {
      ++file;
      continue;
    }
    std::error_code error;
    const std::optional<journal::Link> link = journal::Link::of(file->path);
    if (fs::remove(file->path, error) && link) link->discard();
    if (error) status = os_error("cannot delete", file->path, error);
    bytes_ -= file->size;
    file = files_.erase(file);
  }
  return status;
}

}  // namespace tailrace::detail
