#include "source/file_watcher.h"

#include <linux/magic.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

namespace tailrace::source {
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

constexpr uint32_t name_events = IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF;

void note(FileWatcher::Changes& changes, const std::string& path, uint32_t mask) {
  if ((mask & IN_CREATE) != 0) changes.created.insert(path);
  // It has not been missed, but is there under another name.
  if ((mask & IN_MOVED_FROM) != 0) changes.created.erase(path);
  if ((mask & IN_CLOSE_WRITE) != 0) changes.closed.insert(path);
  if ((mask & IN_MODIFY) == 0) return;
  changes.written.insert(path);
  changes.closed.erase(path);
}

}  // namespace

FileWatcher::FileWatcher()
    : notifications_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)),
      interruption_(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)),
      is_polling_(!notifications_.valid() || !interruption_.valid()) {}

void FileWatcher::add(const std::string& path, uint32_t events) {
  const int watch = ::inotify_add_watch(notifications_.get(), path.c_str(), events | IN_MASK_ADD);
  if (watch >= 0) paths_[watch].insert(path);
  is_polling_ |= watch < 0 || is_remote(path);
}

// A file that is still open is not gone yet, and tells of its deletion only as a change of its
// links.
void FileWatcher::watch(const std::string& path) {
  add(path, name_events | IN_ATTRIB | IN_MODIFY | IN_CLOSE_WRITE);
}
void FileWatcher::watch_names(const std::string& folder) { add(folder, name_events); }

void FileWatcher::read_notifications(Changes& changes) {
  std::array<std::byte, 16384> buffer;
  // A writer that is faster than this must not keep it here.
  for (int round = 0; round < 64; ++round) {
    const ssize_t size = ::read(notifications_.get(), buffer.data(), buffer.size());
    for (ssize_t offset = 0; offset < size;) {
      const auto event = load<inotify_event>(&buffer[offset]);
      const std::string_view padded =
          to_text(Bytes(buffer).subspan(offset + sizeof event, event.len));
      const std::string_view name = padded.substr(0, padded.find('\0'));
      offset += static_cast<ssize_t>(sizeof event + event.len);
      changes.is_anything |= (event.mask & IN_Q_OVERFLOW) != 0;
      changes.has_other_names |= (event.mask & (name_events | IN_ATTRIB)) != 0;
      for (const std::string& watched : paths_[event.wd]) {
        note(changes, name.empty() ? watched : (std::filesystem::path(watched) / name).string(),
             event.mask);
      }
      if ((event.mask & (IN_IGNORED | IN_Q_OVERFLOW)) != 0) paths_.erase(event.wd);
    }
    if (size <= 0) return;
  }
}

FileWatcher::Changes FileWatcher::wait(const std::stop_token& stop, std::span<const int> pipes,
                                       std::optional<std::chrono::milliseconds> timeout) {
  const std::stop_callback interrupt(stop, [this] { ::eventfd_write(interruption_.get(), 1); });
  std::vector<pollfd> waits = {{notifications_.get(), POLLIN, 0}, {interruption_.get(), POLLIN, 0}};
  for (const int pipe : pipes) waits.push_back({pipe, POLLIN, 0});
  if (is_polling_) timeout = std::min(timeout.value_or(poll_interval), poll_interval);
  ::poll(waits.data(), waits.size(), timeout ? static_cast<int>(timeout->count()) : -1);
  Changes changes{.is_anything = is_polling_};
  if (waits.front().revents != 0) read_notifications(changes);
  return changes;
}

}  // namespace tailrace::source
