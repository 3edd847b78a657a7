#include "base/durable.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/errors.h"
#include "base/file.h"

namespace tailrace {

namespace fs = std::filesystem;

Descriptor open_descriptor(const std::string& path, int flags) {
  return Descriptor(
      static_cast<int>(TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, 0666))));
}

Status sync_file(const std::string& path) {
  const Descriptor file = open_descriptor(path, O_RDONLY);
  if (!file.valid()) return os_error("cannot open", path);
  if (TEMP_FAILURE_RETRY(::fsync(file.get())) != 0 && errno != EINVAL)
    return os_error("cannot sync", path);
  return {};
}

Result<bool> is_locked_by_writer(const std::string& path) {
  const Descriptor file = open_descriptor(path, O_RDONLY | O_NONBLOCK);
  if (file.valid()) return ::flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (errno == ENOENT || errno == EACCES) return false;
  return os_error("cannot open", path);
}

Status create_folders(const fs::path& folder, SyncNames sync) {
  std::error_code error;
  if (fs::is_directory(folder, error)) return {};
  if (error && error != std::errc::no_such_file_or_directory)
    return os_error("cannot create the folder", folder, error);
  const fs::path own = folder.has_filename() ? folder : folder.parent_path();
  const fs::path parent = own.has_parent_path() ? own.parent_path() : ".";
  if (error && parent != own) TR_TRY(create_folders(parent, sync));
  if (::mkdir(own.c_str(), 0777) != 0) {
    if (errno != EEXIST) return os_error("cannot create the folder", folder.native());
    // Another program may just have made it.
    if (fs::is_directory(own, error)) return {};
    return os_error("cannot create the folder", folder,
                    error ? error : std::make_error_code(std::errc::not_a_directory));
  }
  Status synced = sync == SyncNames::yes ? sync_folder(parent) : Status();
  // Or else the next try would take it for safe.
  if (!synced.ok()) ::rmdir(own.c_str());
  return synced;
}

Status os_error(std::string_view action, const fs::path& path, std::error_code error) {
  return {StatusCode::io_error, concat(action, " ", path.native(), ": ", error.message())};
}

bool is_lack_of_descriptors(const Status& error) {
  return error.message().ends_with(std::generic_category().message(EMFILE)) ||
         error.message().ends_with(std::generic_category().message(ENFILE));
}

}  // namespace tailrace
