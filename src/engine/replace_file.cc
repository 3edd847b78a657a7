#include "engine/replace_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "base/durable.h"
#include "base/errors.h"
#include "base/file.h"
#include "base/random_id.h"

namespace tailrace::engine {
namespace {

namespace fs = std::filesystem;

/// Absolute, so that DuckDB takes it for neither a URL nor a home folder; and past any link.
Result<fs::path> resolve(const std::string& path) {
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  if (!error) target = fs::weakly_canonical(target, error);
  if (error) return os_error("cannot create", path, error);
  return target.has_filename() ? target : target.parent_path();
}

/// A name for an output in the making. Whatever still has it in the end is removed.
class Draft {
 public:
  /// Hidden, so that whoever reads or follows the folder does not take it for a recording. Random,
  /// since programs in two containers may have the same process id.
  explicit Draft(const fs::path& target)
      : path_(target.parent_path() / concat(".",
                                            valid_utf8(target.filename().string().substr(0, 64)),
                                            ".", to_hex(random_id()), ".part")) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    // Removing a file takes no descriptor, unlike remove_all().
    if (std::error_code unknown; !fs::remove(path_, unknown)) fs::remove_all(path_, unknown);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// A recorder would go on writing to a file that has no name.
Status check_not_being_written(const fs::path& target, const std::string& path) {
  TR_ASSIGN(const bool is_locked, is_locked_by_writer(target));
  if (!is_locked) return {};
  return {StatusCode::io_error, concat("cannot replace ", path, ": it is being written")};
}

/// `write` must sync what it makes.
Status write_then_rename(const std::string& path, const fs::path& target,
                         const std::function<Status(const std::string&)>& write) {
  const fs::path folder = target.parent_path();
  if (::access(folder.c_str(), W_OK) != 0) return os_error("cannot create", path);
  const Draft draft(target);
  TR_TRY(write(draft.path()));
  if (std::rename(draft.path().c_str(), target.c_str()) != 0)
    return os_error("cannot replace", path);
  const Status synced = sync_folder(folder);
  return synced.ok()
             ? synced
             : within(concat(path, " was written, but may not survive a loss of power"), synced);
}

}  // namespace

Status replace_file(const std::string& path,
                    const std::function<Status(const std::string& temporary)>& write) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) return os_error("cannot create", path, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) return write(path);
  TR_ASSIGN(const fs::path target, resolve(path));
  return write_then_rename(path, target, [&](const std::string& temporary) {
    TR_TRY(write(temporary));
    TR_TRY(sync_file(temporary));
    return check_not_being_written(target, path);
  });
}

Status create_folder(
    const std::string& path,
    const std::function<Status(const std::string& temporary, const std::string& name)>& fill) {
  TR_ASSIGN(const fs::path target, resolve(path));
  return write_then_rename(path, target, [&](const std::string& temporary) {
    if (::mkdir(temporary.c_str(), 0777) != 0) return os_error("cannot create", path);
    TR_TRY(fill(temporary, target.filename()));
    return sync_folder(temporary);
  });
}

Status check_free_for_folder(const std::string& path) {
  TR_ASSIGN(const fs::path target, resolve(path));
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (!fs::exists(status)) return {};
  if (!fs::is_directory(status)) return invalid_argument(path, " is not a folder");
  if (fs::is_empty(target, error)) return {};
  if (error) return os_error("cannot list", path, error);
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
