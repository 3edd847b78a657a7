#include "engine/replace_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "base/errors.h"
#include "base/file.h"

namespace tailrace::engine {
namespace {

namespace fs = std::filesystem;

/// Absolute, so that DuckDB takes it for neither a URL nor a home folder; and past any link.
fs::path resolve(const std::string& path) {
  std::error_code unknown;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, unknown), unknown);
  return target.has_filename() ? target : target.parent_path();
}

Status write_then_rename(const std::string& path,
                         const std::function<Status(const std::string&)>& write) {
  const fs::path target = resolve(path);
  const fs::path folder = target.parent_path();
  if (::access(folder.c_str(), W_OK) != 0) return os_error("cannot create", path);
  // Hidden, so that whoever reads or follows the folder does not take it for a recording.
  const std::string temporary =
      folder / concat(".", target.filename().string(), ".", ::getpid(), ".part");
  Status status = write(temporary);
  if (status.ok() && std::rename(temporary.c_str(), target.c_str()) != 0) {
    status = os_error("cannot replace", path);
  }
  if (std::error_code unknown; !status.ok()) fs::remove_all(temporary, unknown);
  return status;
}

}  // namespace

Status replace_file(const std::string& path,
                    const std::function<Status(const std::string& temporary)>& write) {
  std::error_code unknown;
  if (fs::exists(path, unknown) && !fs::is_regular_file(path, unknown)) return write(path);
  return write_then_rename(path, write);
}

Status create_folder(
    const std::string& path,
    const std::function<Status(const std::string& temporary, const std::string& name)>& fill) {
  return write_then_rename(path, [&](const std::string& temporary) {
    if (::mkdir(temporary.c_str(), 0777) != 0) return os_error("cannot create", path);
    TR_TRY(fill(temporary, resolve(path).filename()));
    return sync_folder(temporary);
  });
}

Status check_free_for_folder(const std::string& path) {
  const fs::path target = resolve(path);
  std::error_code unknown;
  if (!fs::exists(target, unknown)) return {};
  if (!fs::is_directory(target, unknown)) return invalid_argument(path, " is not a folder");
  if (fs::is_empty(target, unknown)) return {};
  return invalid_argument("the folder ", path, " is not empty: name a new folder, or a file");
}

Status check_not_a_source(const std::string& output, std::span<const std::string> sources) {
  for (const std::string& source : sources) {
    std::error_code unknown;
    if (fs::equivalent(source == "-" ? "/dev/stdin" : source, output, unknown)) {
      return invalid_argument("the output ", output, " is one of the sources");
    }
  }
  return {};
}

}  // namespace tailrace::engine
