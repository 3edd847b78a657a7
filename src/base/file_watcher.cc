#include "base/file_watcher.h"

#include <linux/magic.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace tailrace {
namespace {

/// inotify accepts a watch on these, but hears only of this machine's writes.
bool is_remote(const std::string& path) {
  constexpr std::array<uint32_t, 8> remote = {
      NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, V9FS_MAGIC,
      0xFF534D42,  // CIFS
      0xFE534D42,  // SMB 2
      0x65735546,  // FUSE, such as sshfs and virtiofs
      0x00C36400,  // Ceph
      0x786F4256,  // VirtualBox shared folders
  };
  struct statfs system{};
  return ::statfs(path.c_str(), &system) == 0 &&
         std::ranges::count(remote, static_cast<uint32_t>(system.f_type)) > 0;
}

}  // namespace

FileWatcher::FileWatcher()
    : notifications_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)),
      interruption_(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)),
      polling_(!notifications_.valid() || !interruption_.valid()) {}

void FileWatcher::watch(const std::string& path) {
  constexpr uint32_t changes =
      IN_MODIFY | IN_CLOSE_WRITE | IN_CREATE | IN_MOVED_TO | IN_DELETE | IN_ATTRIB;
  if (is_remote(path) || ::inotify_add_watch(notifications_.get(), path.c_str(), changes) < 0) {
    polling_ = true;
  }
}

void FileWatcher::wait(const std::stop_token& stop) {
  const std::stop_callback interrupt(stop, [this] { ::eventfd_write(interruption_.get(), 1); });
  std::array<pollfd, 2> waits = {
      {{notifications_.get(), POLLIN, 0}, {interruption_.get(), POLLIN, 0}}};
  ::poll(waits.data(), waits.size(), polling_ ? static_cast<int>(poll_interval.count()) : -1);
  std::array<char, 4096> discarded;
  for (const pollfd& source : waits) {
    if (source.revents == 0) continue;
    while (::read(source.fd, discarded.data(), discarded.size()) == std::ssize(discarded)) {
    }
  }
}

}  // namespace tailrace
