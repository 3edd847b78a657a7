#include "base/durable.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/errors.h"
#include "base/file.h"

namespace tailrace {
namespace {

namespace fs = std::filesystem;

Status sync(const Descriptor& descriptor, const std::string& path) {
  // A pipe or a device has nothing to sync.
  if (TEMP_FAILURE_RETRY(::fsync(descriptor.get())) == 0 || errno == EINVAL) return {};
  return os_error("cannot sync", path);
}

}  // namespace

Status sync_file(const std::string& path) {
  const Descriptor file = open_descriptor(path, O_RDONLY);
  return file.valid() ? sync(file, path) : os_error("cannot open", path);
}

Status sync_folder(const std::string& folder) {
  const Descriptor descriptor = open_descriptor(folder, O_RDONLY | O_DIRECTORY);
  if (descriptor.valid()) return sync(descriptor, folder);
  // One that may be written but not read cannot be synced, and is of use all the same.
  return errno == EACCES ? Status() : os_error("cannot open", folder);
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

}  // namespace tailrace
