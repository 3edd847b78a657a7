#include "engine/replace_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "base/durable.h"
#include "base/errors.h"
#include "base/file.h"
#include "base/random_id.h"
#include "base/utf8.h"
#include "engine/inherited_output.h"
#include "live/client/address.h"
#include "source/locate.h"

namespace tailrace::engine {
namespace {

namespace fs = std::filesystem;

using Write = std::function<Status(const std::string&)>;

constexpr std::string_view draft_ending = ".part";

/// Where the links at the end of `path` lead, even if nothing is there, but not past a descriptor.
Result<fs::path> follow_links(const std::string& path) {
  constexpr int most_links = 40;  // As in Linux.
  std::error_code error;
  fs::path at = fs::absolute(path, error);
  for (int links = 0; !error && links <= most_links; ++links) {
    if (!at.has_filename()) at = at.parent_path();
    const fs::path folder = fs::weakly_canonical(at.parent_path(), error);
    if (error) break;
    at = folder / at.filename();
    if (names_descriptor(at)) return at;
    const fs::file_status status = fs::symlink_status(at, error);
    if (!fs::status_known(status)) break;
    if (!fs::is_symlink(status)) return at;
    at = folder / fs::read_symlink(at, error);
  }
  if (!error) error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  return os_error("cannot create", path, error);
}

/// Absolute, so that DuckDB takes it for neither a URL nor a home folder; and past any link.
Result<fs::path> resolve(const std::string& path) {
  TR_ASSIGN(const fs::path last, follow_links(path));
  std::error_code error;
  const fs::path target = fs::weakly_canonical(last, error);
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
                                            ".", to_hex(random_id()), draft_ending)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    // Removing a file takes no descriptor, unlike remove_all().
    if (std::error_code unknown; !fs::remove(path_, unknown)) fs::remove_all(path_, unknown);
  }

  static bool is_one(const std::string& name) {
    return name.starts_with('.') && name.ends_with(draft_ending);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// A recorder would go on writing to a file that has no name.
Status check_not_being_written(const fs::path& target, const std::string& path) {
  TR_ASSIGN(const bool is_locked, is_being_written(target));
  if (!is_locked) return {};
  return {StatusCode::io_error, concat("cannot replace ", path, ": it is being written")};
}

/// An empty file that others cannot open, for an output that may not be theirs to read.
Status create_private(const std::string& temporary, const std::string& path) {
  const Descriptor file(static_cast<int>(TEMP_FAILURE_RETRY(
      ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR))));
  return file.valid() ? Status() : os_error("cannot create", path);
}

/// Gives a file the old one's permissions, and as far as we may, its group and owner.
Status copy_access(const struct stat& old, const std::string& temporary, const std::string& path) {
  const bool has_group = ::chown(temporary.c_str(), old.st_uid, old.st_gid) == 0 ||
                         ::chown(temporary.c_str(), static_cast<uid_t>(-1), old.st_gid) == 0;
  mode_t mode = old.st_mode & ACCESSPERMS;
  // Another group gets what everyone had.
  if (!has_group) mode = (mode & ~S_IRWXG) | (mode & S_IRWXO) << 3;
  // Some file systems keep no permissions.
  if (::chmod(temporary.c_str(), mode) == 0 || errno == EPERM || errno == ENOTSUP) return {};
  return os_error("cannot keep the permissions of", path);
}

Status sync_names(const fs::path& folder, const std::string& path) {
  const Status synced = sync_folder(folder);
  return synced.ok()
             ? synced
             : within(concat(path, " was written, but may not survive a loss of power"), synced);
}

/// `write` must sync what it makes.
Status write_then_rename(const std::string& path, const fs::path& target, const Write& write) {
  const fs::path folder = target.parent_path();
  if (::access(folder.c_str(), W_OK) != 0) return os_error("cannot create", path);
  const Draft draft(target);
  TR_TRY(write(draft.path()));
  if (std::rename(draft.path().c_str(), target.c_str()) != 0)
    return os_error("cannot replace", path);
  return sync_names(folder, path);
}

/// The writers take a path, and would truncate what it names.
Status write_then_copy(OutputFile& output, const Write& write) {
  std::error_code error;
  const fs::path folder = fs::absolute(scratch_folder(), error);
  if (error) return os_error("cannot find", scratch_folder(), error);
  const Draft draft(folder / "tailrace");
  TR_TRY(create_private(draft.path(), concat("a temporary file in ", folder.native())));
  TR_TRY(write(draft.path()));
  TR_TRY(copy_stream(draft.path(), output));
  return output.sync();
}

/// Without drafts, which a command that was killed leaves behind.
Result<std::vector<fs::path>> names_in(const fs::path& folder, const std::string& path) {
  std::vector<fs::path> names;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    if (!Draft::is_one(at->path().filename())) names.push_back(at->path().filename());
  }
  if (error) return os_error("cannot list", path, error);
  return names;
}

/// A folder that took its place would not be the one that a shell is in, or that is mounted there.
Status write_then_move_in(const std::string& path, const fs::path& folder, const Write& write) {
  const Draft draft(folder / folder.filename());
  TR_TRY(write(draft.path()));
  TR_ASSIGN(std::vector<fs::path> names, names_in(draft.path(), path));
  // A bag's metadata must not appear before the file that it lists.
  std::ranges::partition(names, [](const fs::path& name) { return name.extension() != ".yaml"; });

  const Descriptor lock = open_descriptor(folder, O_RDONLY | O_DIRECTORY);
  if (!lock.valid()) return os_error("cannot open", path);
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return {StatusCode::io_error, concat("cannot fill ", path, ": it is being written")};
  TR_TRY(check_free_for_folder(path));
  for (size_t moved = 0; moved < names.size(); ++moved) {
    const fs::path& name = names[moved];
    if (std::rename((draft.path() / name).c_str(), (folder / name).c_str()) == 0) continue;
    Status failure = os_error("cannot fill", path);
    for (const fs::path& each : std::span(names).first(moved)) ::unlink((folder / each).c_str());
    return failure;
  }
  return sync_names(folder, path);
}

}  // namespace

Status replace_file(const std::string& path,
                    const std::function<Status(const std::string& temporary)>& write) {
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) return os_error("cannot create", path);
  if (path == "-") return invalid_argument("the output must be a path, such as /dev/stdout");
  if (path.ends_with('/')) return invalid_argument(path, " is a folder: name a file");
  // Opening a pipe or a device again does no harm, and lets the output flow as it is made.
  if (exists && !S_ISREG(old.st_mode) && !S_ISSOCK(old.st_mode)) return write(path);
  TR_ASSIGN(const fs::path last, follow_links(path));
  if (names_descriptor(last)) {
    TR_ASSIGN(const auto output, inherited_output(last, path));
    return write_then_copy(*output, write);
  }
  if (S_ISSOCK(old.st_mode)) return invalid_argument(path, " is a socket: name a file");
  TR_ASSIGN(const fs::path target, resolve(path));
  return write_then_rename(path, target, [&](const std::string& temporary) {
    if (exists) TR_TRY(create_private(temporary, path));
    TR_TRY(write(temporary));
    TR_TRY(sync_file(temporary));
    if (exists) TR_TRY(copy_access(old, temporary, path));
    return check_not_being_written(target, path);
  });
}

Status create_folder(
    const std::string& path,
    const std::function<Status(const std::string& temporary, const std::string& name)>& fill) {
  TR_ASSIGN(const fs::path target, resolve(path));
  const auto write = [&](const std::string& temporary) {
    if (::mkdir(temporary.c_str(), 0777) != 0) return os_error("cannot create", path);
    TR_TRY(fill(temporary, target.filename()));
    return sync_folder(temporary);
  };
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (!fs::status_known(status)) return os_error("cannot create", path, error);
  return fs::is_directory(status) ? write_then_move_in(path, target, write)
                                  : write_then_rename(path, target, write);
}

Status check_free_for_folder(const std::string& path) {
  TR_ASSIGN(const fs::path target, resolve(path));
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (!fs::status_known(status)) return os_error("cannot create", path, error);
  if (!fs::exists(status)) return {};
  if (!fs::is_directory(status)) return invalid_argument(path, " is not a folder");
  TR_ASSIGN(const std::vector<fs::path> names, names_in(target, path));
  if (names.empty()) return {};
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

Status check_not_in_sources(const std::string& output, std::vector<std::string> sources) {
  std::erase_if(sources, live::is_address);
  TR_ASSIGN(const source::Locations locations, source::locate(sources, source::Missing::fails));
  return check_not_a_source(output, locations.files);
}

}  // namespace tailrace::engine
