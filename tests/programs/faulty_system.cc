// A library to preload, which stands between a program and the system. It fails or traces the calls
// that concern FAULT_FOLDER, whichever library makes them. support/faults.py drives it.
//
//   FAULT_CALLS   the kinds of call that count, such as "write sync"
//   FAULT_AT      the first of them to go wrong, from 1
//   FAULT_COUNT   how many do, in a row
//   FAULT_EFFECT  an errno; "short" for half the bytes; "slow" to take 20 ms; or "stop" to wait for
//                 SIGCONT
//   FAULT_LOG     a file that gets a line for each call that went wrong
//   FAULT_TRACE   a file that gets each change to the folder, and what goes to standard output

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>

namespace {

using std::string;
using std::string_view;

string_view setting(const char* name) {
  const char* const value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

long number(const char* name) { return std::strtol(setting(name).begin(), nullptr, 10); }

long open_to_append(const char* name) {
  return syscall(SYS_openat, AT_FDCWD, setting(name).begin(),
                 O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

/// Has no destructor, since calls come until the very end.
struct Plan {
  string_view folder = setting("FAULT_FOLDER");
  string_view calls = setting("FAULT_CALLS");
  string_view effect = setting("FAULT_EFFECT");
  long first = number("FAULT_AT");
  long count = number("FAULT_COUNT");
  int error = static_cast<int>(number("FAULT_EFFECT"));
  long log = open_to_append("FAULT_LOG");
  long trace = open_to_append("FAULT_TRACE");
  std::atomic<long> calls_so_far = 0;
  std::mutex one_change_at_a_time;
};

Plan& plan() {
  static Plan only;
  return only;
}

string path_of(int file) {
  const string link = file == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(file);
  std::array<char, PATH_MAX> target{};
  const int error = errno;
  syscall(SYS_readlinkat, AT_FDCWD, link.c_str(), target.data(), target.size() - 1);
  errno = error;
  return target.data();
}

string path_of(int folder, const char* name) {
  return *name == '/' ? name : path_of(folder) + "/" + name;
}

/// A thread, or a descriptor that is no file, has an empty path.
bool is_watched(const string& path) { return path.empty() || path.starts_with(plan().folder); }

/// Counts the call, and says whether it is one to go wrong.
bool is_struck(string_view kind, const string& path) {
  const string calls = " " + string(plan().calls) + " ";
  if (calls.find(" " + string(kind) + " ") == string::npos || !is_watched(path)) return false;
  // A call that is interrupted must get through when it is made again.
  thread_local bool was_interrupted = false;
  if (std::exchange(was_interrupted, false)) return false;
  const long past_first = ++plan().calls_so_far - plan().first;
  if (past_first < 0 || past_first >= plan().count) return false;
  was_interrupted = plan().error == EINTR;
  const string line = string(kind) + " " + path + "\n";
  syscall(SYS_write, plan().log, line.data(), line.size());
  if (plan().effect == "stop") std::raise(SIGSTOP);
  if (plan().effect == "slow") usleep(20'000);
  return true;
}

bool fails(string_view kind, const string& path = {}) {
  if (!is_struck(kind, path) || plan().error == 0) return false;
  errno = plan().error;
  return true;
}

/// As fails(), and may halve `size` instead.
bool transfer_fails(string_view kind, const string& path, size_t& size) {
  if (plan().effect != "short") return fails(kind, path);
  if (size > 1 && is_struck(kind, path)) size /= 2;
  return false;
}

/// Held around a change and its record, so that the trace has the true order.
class Change {
 public:
  explicit Change(string path) : path_(std::move(path)) {
    if (plan().trace >= 0 && is_watched(path_)) lock_.lock();
  }

  /// Returns `result`, and records nothing if that is an error.
  int note(long result, string_view what, const string& argument = {}, string_view data = {}) {
    if (result >= 0 && lock_.owns_lock()) {
      const string record = string(what) + "\t" + path_ + "\t" + argument + "\t" +
                            std::to_string(data.size()) + "\n" + string(data);
      syscall(SYS_write, plan().trace, record.data(), record.size());
    }
    return static_cast<int>(result);
  }

 private:
  string path_;
  std::unique_lock<std::mutex> lock_{plan().one_change_at_a_time, std::defer_lock};
};

template <typename Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int open_at(int folder, const char* name, int flags, va_list rest) {
  const bool creates = (flags & O_CREAT) != 0;
  const mode_t mode = creates || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  const string path = path_of(folder, name);
  const string_view opening = (flags & O_DIRECTORY) != 0 ? "folder" : "open";
  if (fails(creates ? "create" : opening, path)) return -1;
  Change change(path);
  const long file = syscall(SYS_openat, folder, name, flags, mode);
  if (creates) change.note(file, "create");
  if ((flags & O_TRUNC) != 0) change.note(file, "resize", "0");
  return static_cast<int>(file);
}

ssize_t write_at(int file, const char* data, size_t size, off_t offset) {
  const string path = path_of(file);
  if (transfer_fails("write", path, size)) return -1;
  const bool is_output = file == STDOUT_FILENO;
  Change change(is_output ? "" : path);
  const long start = offset < 0 ? lseek(file, 0, SEEK_CUR) : offset;
  const long count = offset < 0 ? syscall(SYS_write, file, data, size)
                                : syscall(SYS_pwrite64, file, data, size, offset);
  if (count > 0) {
    change.note(count, is_output ? "print" : "write", std::to_string(start),
                {data, static_cast<size_t>(count)});
  }
  return count;
}

/// No power is really lost, so the disk need not be waited for.
int pretend_to_sync(int file) {
  const string path = path_of(file);
  if (!is_watched(path)) return static_cast<int>(syscall(SYS_fsync, file));
  return fails("sync", path) ? -1 : Change(path).note(0, "sync");
}

int remove_at(int folder, const char* name, int flags) {
  const string path = path_of(folder, name);
  if (fails("remove", path)) return -1;
  return Change(path).note(syscall(SYS_unlinkat, folder, name, flags), "remove");
}

int examine(const char* name, void* status, int flags) {
  if (fails("stat", path_of(AT_FDCWD, name))) return -1;
  return static_cast<int>(syscall(SYS_newfstatat, AT_FDCWD, name, status, flags));
}

int examine(int file, void* status) {
  return fails("stat", path_of(file)) ? -1 : static_cast<int>(syscall(SYS_fstat, file, status));
}

int allocate(int file, int mode, off_t offset, off_t size) {
  const string path = path_of(file);
  if (fails("allocate", path)) return -1;
  Change change(path);
  const long result = syscall(SYS_fallocate, file, mode, offset, size);
  if (mode == 0) change.note(result, "extend", std::to_string(offset + size));
  return static_cast<int>(result);
}

}  // namespace

// Under a name of its own in C++, so that it need not agree with libc's declaration.
// NOLINTBEGIN(bugprone-macro-*, bugprone-reserved-*, misc-use-internal-*, modernize-avoid-var*)
#define STAND_IN(Result, name, ...)                                                  \
  [[gnu::visibility("default")]] Result stand_in_##name(__VA_ARGS__) __asm__(#name); \
  Result stand_in_##name(__VA_ARGS__)

STAND_IN(int, openat, int folder, const char* name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int file = open_at(folder, name, flags, rest);
  va_end(rest);
  return file;
}
STAND_IN(int, open, const char* name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int file = open_at(AT_FDCWD, name, flags, rest);
  va_end(rest);
  return file;
}
STAND_IN(int, mkostemp, char* name, int flags) {
  if (fails("create", path_of(AT_FDCWD, name))) return -1;
  const int file = next<int(char*, int)>("mkostemp")(name, flags);
  return Change(path_of(AT_FDCWD, name)).note(file, "create");
}
STAND_IN(int, close, int file) {
  const string path = path_of(file);
  // Linux frees the descriptor even if the call fails.
  const bool is_failure = !path.empty() && fails("close", path);
  return syscall(SYS_close, file) != 0 || is_failure ? -1 : 0;
}

STAND_IN(ssize_t, read, int file, void* data, size_t size) {
  return transfer_fails("read", path_of(file), size) ? -1 : syscall(SYS_read, file, data, size);
}
STAND_IN(ssize_t, pread, int file, void* data, size_t size, off_t offset) {
  if (transfer_fails("read", path_of(file), size)) return -1;
  return syscall(SYS_pread64, file, data, size, offset);
}
STAND_IN(ssize_t, write, int file, const char* data, size_t size) {
  return write_at(file, data, size, -1);
}
STAND_IN(ssize_t, pwrite, int file, const char* data, size_t size, off_t offset) {
  return write_at(file, data, size, offset);
}
STAND_IN(int, fsync, int file) { return pretend_to_sync(file); }
STAND_IN(int, fdatasync, int file) { return pretend_to_sync(file); }
STAND_IN(int, ftruncate, int file, off_t size) {
  const string path = path_of(file);
  if (fails("allocate", path)) return -1;
  return Change(path).note(syscall(SYS_ftruncate, file, size), "resize", std::to_string(size));
}
STAND_IN(int, fallocate, int file, int mode, off_t offset, off_t size) {
  return allocate(file, mode, offset, size);
}
STAND_IN(int, posix_fallocate, int file, off_t offset, off_t size) {
  return allocate(file, 0, offset, size) == 0 ? 0 : errno;
}
STAND_IN(long, mmap, void* address, size_t size, int access, int flags, int file, off_t offset) {
  if ((flags & MAP_ANONYMOUS) == 0 && fails("map", path_of(file))) return -1;
  return syscall(SYS_mmap, address, size, access, flags, file, offset);
}
STAND_IN(int, flock, int file, int operation) {
  return fails("lock", path_of(file)) ? -1 : static_cast<int>(syscall(SYS_flock, file, operation));
}

STAND_IN(int, mkdir, const char* name, mode_t mode) {
  const string path = path_of(AT_FDCWD, name);
  if (fails("mkdir", path)) return -1;
  return Change(path).note(syscall(SYS_mkdirat, AT_FDCWD, name, mode), "mkdir");
}
STAND_IN(int, rename, const char* from, const char* to) {
  const string path = path_of(AT_FDCWD, from);
  if (fails("rename", path)) return -1;
  return Change(path).note(syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0), "rename",
                           path_of(AT_FDCWD, to));
}
STAND_IN(int, unlinkat, int folder, const char* name, int flags) {
  return remove_at(folder, name, flags);
}
STAND_IN(int, unlink, const char* name) { return remove_at(AT_FDCWD, name, 0); }
STAND_IN(int, rmdir, const char* name) { return remove_at(AT_FDCWD, name, AT_REMOVEDIR); }
STAND_IN(int, remove, const char* name) {
  const int result = remove_at(AT_FDCWD, name, 0);
  return result != 0 && errno == EISDIR ? remove_at(AT_FDCWD, name, AT_REMOVEDIR) : result;
}

STAND_IN(int, stat, const char* name, void* status) { return examine(name, status, 0); }
STAND_IN(int, lstat, const char* name, void* status) {
  return examine(name, status, AT_SYMLINK_NOFOLLOW);
}
STAND_IN(int, fstat, int file, void* status) { return examine(file, status); }
// What libraries call that were built for a glibc before 2.33.
STAND_IN(int, __xstat, int /*version*/, const char* name, void* status) {
  return examine(name, status, 0);
}
STAND_IN(int, __lxstat, int /*version*/, const char* name, void* status) {
  return examine(name, status, AT_SYMLINK_NOFOLLOW);
}
STAND_IN(int, __fxstat, int /*version*/, int file, void* status) { return examine(file, status); }
STAND_IN(DIR*, opendir, const char* name) {
  return fails("folder", path_of(AT_FDCWD, name)) ? nullptr
                                                  : next<DIR*(const char*)>("opendir")(name);
}
STAND_IN(dirent*, readdir, DIR* folder) {
  return fails("list", path_of(dirfd(folder))) ? nullptr : next<dirent*(DIR*)>("readdir")(folder);
}

STAND_IN(int, eventfd, unsigned value, int flags) {
  return fails("open") ? -1 : static_cast<int>(syscall(SYS_eventfd2, value, flags));
}
STAND_IN(int, pthread_create, pthread_t* thread, const pthread_attr_t* attributes,
         void* (*body)(void*), void* argument) {
  if (fails("thread")) return errno;
  return next<decltype(stand_in_pthread_create)>("pthread_create")(thread, attributes, body,
                                                                   argument);
}
// NOLINTEND(bugprone-macro-*, bugprone-reserved-*, misc-use-internal-*, modernize-avoid-var*)
