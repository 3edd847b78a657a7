#include "base/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "base/errors.h"

namespace tailrace {
namespace {

/// False only if another has the lock, and not where the file system has no locks.
bool try_lock(const Descriptor& descriptor, int kind) {
  return ::flock(descriptor.get(), kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/// False if another writer has the lock. A reader that asks is_being_written() has it too, shared
/// and for an instant, and is waited for.
bool lock_for_writing(const Descriptor& descriptor) {
  constexpr int most_tries = 2000;
  for (int tries = 0; tries < most_tries; ++tries) {
    if (try_lock(descriptor, LOCK_EX)) return true;
    if (!try_lock(descriptor, LOCK_SH)) return false;
    ::flock(descriptor.get(), LOCK_UN);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

class PosixFile final : public ScratchFile {
 public:
  PosixFile(Descriptor descriptor, std::string path, bool is_locked = false)
      : descriptor_(std::move(descriptor)), path_(std::move(path)), is_locked_(is_locked) {
    struct stat status{};
    has_name_ = ::fstat(descriptor_.get(), &status) == 0 && status.st_nlink > 0;
  }

  Result<uint64_t> size() const override {
    struct stat status{};
    if (::fstat(descriptor_.get(), &status) != 0) return os_error("cannot examine", path_);
    return static_cast<uint64_t>(status.st_size);
  }

  bool is_deleted() const override {
    struct stat status{};
    return has_name_ && ::fstat(descriptor_.get(), &status) == 0 && status.st_nlink == 0;
  }

  Result<size_t> read_at(uint64_t offset, std::span<std::byte> out) const override {
    size_t done = 0;
    while (done < out.size()) {
      const ssize_t count =
          TEMP_FAILURE_RETRY(::pread(descriptor_.get(), out.data() + done, out.size() - done,
                                     static_cast<off_t>(offset + done)));
      if (count < 0) return os_error("cannot read", path_);
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  Result<size_t> write_some(Bytes bytes) override {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::write(descriptor_.get(), bytes.data(), bytes.size()));
    if (count < 0) return os_error("cannot write", path_);
    return static_cast<size_t>(count);
  }

  void punch_hole(uint64_t offset, uint64_t count) override {
    ::fallocate(descriptor_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                static_cast<off_t>(offset), static_cast<off_t>(count));
  }

  Status sync() override {
    // A pipe or a device has nothing to sync.
    if (TEMP_FAILURE_RETRY(::fsync(descriptor_.get())) != 0 && errno != EINVAL) sync_error_ = errno;
    // Linux gives up on the pages that it could not write, so a later success proves nothing.
    errno = sync_error_;
    return errno == 0 ? Status() : os_error("cannot sync", path_);
  }

  Status close() override {
    // Or else a forked child would keep the lock.
    if (is_locked_) ::flock(descriptor_.get(), LOCK_UN);
    // An interrupted call has closed it all the same.
    if (::close(descriptor_.release()) != 0 && errno != EINTR)
      return os_error("cannot close", path_);
    return {};
  }

 private:
  Descriptor descriptor_;
  std::string path_;
  bool is_locked_;
  bool has_name_ = false;  ///< When it was opened.
  std::atomic<int> sync_error_ = 0;
};

}  // namespace

Descriptor::~Descriptor() {
  if (valid()) ::close(number_);
}

Descriptor open_descriptor(const std::string& path, int flags) {
  return Descriptor(
      static_cast<int>(TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, 0666))));
}

Result<Buffer> InputFile::read(uint64_t offset, size_t count) const {
  Buffer buffer;
  TR_ASSIGN(const size_t got, read_at(offset, buffer.extend(count)));
  if (got < count) return damaged("the file now ends before byte ", offset + count);
  return buffer;
}

Status OutputFile::write(Bytes bytes) {
  while (!bytes.empty()) {
    TR_ASSIGN(const size_t count, write_some(bytes));
    bytes = bytes.subspan(count);
  }
  return {};
}

Result<std::shared_ptr<InputFile>> open_input(const std::string& path) {
  Descriptor descriptor = open_descriptor(path, O_RDONLY);
  if (!descriptor.valid()) return os_error("cannot open", path);
  return std::make_shared<PosixFile>(std::move(descriptor), path);
}

Result<std::unique_ptr<OutputFile>> create_output(const std::string& path, IfExists if_exists) {
  const bool is_new = if_exists == IfExists::fail;
  Descriptor descriptor = open_descriptor(path, O_WRONLY | O_CREAT | (is_new ? O_EXCL : 0));
  if (!descriptor.valid()) return os_error("cannot create", path);
  struct stat status{};
  const bool is_regular =
      is_new || ::fstat(descriptor.get(), &status) != 0 || S_ISREG(status.st_mode);
  if (is_regular) {
    const std::string_view action = is_new ? "cannot create" : "cannot replace";
    if (!lock_for_writing(descriptor))
      return Status(StatusCode::io_error, concat(action, " ", path, ": it is being written"));
    // Only now is the size certain: another writer may have come and gone before the lock.
    if (::lseek(descriptor.get(), 0, SEEK_END) > 0) {
      if (is_new) return Status(StatusCode::io_error, concat(action, " ", path, ": File exists"));
      if (TEMP_FAILURE_RETRY(::ftruncate(descriptor.get(), 0)) != 0) return os_error(action, path);
      ::lseek(descriptor.get(), 0, SEEK_SET);
    }
  }
  return std::make_unique<PosixFile>(std::move(descriptor), path, /*is_locked=*/is_regular);
}

Result<bool> is_being_written(const std::string& path) {
  const Descriptor descriptor = open_descriptor(path, O_RDONLY | O_NONBLOCK);
  if (descriptor.valid()) return !try_lock(descriptor, LOCK_SH);
  if (errno == ENOENT || errno == EACCES) return false;
  return os_error("cannot open", path);
}

std::unique_ptr<OutputFile> shared_output(int descriptor, std::string name) {
  return std::make_unique<PosixFile>(Descriptor(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)),
                                     std::move(name));
}

std::unique_ptr<OutputFile> standard_output() {
  return shared_output(STDOUT_FILENO, "standard output");
}

std::string scratch_folder() {
  const char* chosen = ::secure_getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

Result<std::unique_ptr<ScratchFile>> create_scratch(const std::string& folder) {
  std::string path = folder + "/.tailrace-XXXXXX";
  const auto create = [&path, pattern = path] {
    path = pattern;
    return ::mkostemp(path.data(), O_CLOEXEC);
  };
  Descriptor descriptor(static_cast<int>(TEMP_FAILURE_RETRY(create())));
  if (!descriptor.valid()) return os_error("cannot create a temporary file in", folder);
  ::unlink(path.c_str());
  return std::make_unique<PosixFile>(std::move(descriptor), "a temporary file in " + folder);
}

Result<std::shared_ptr<InputFile>> spool(const std::function<Status(OutputFile&)>& fill) {
  TR_ASSIGN(std::shared_ptr<ScratchFile> file, create_scratch(scratch_folder()));
  TR_TRY(fill(*file));
  return file;
}

Status copy_stream(const std::string& path, OutputFile& out) {
  const Descriptor in =
      path == "-" ? Descriptor(::dup(STDIN_FILENO)) : open_descriptor(path, O_RDONLY);
  if (!in.valid()) return os_error("cannot open", path);
  Buffer buffer;
  const std::span<std::byte> space = buffer.extend(size_t{1} << 16);
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(in.get(), space.data(), space.size()));
    if (count < 0) return os_error("cannot read", path);
    if (count == 0) return {};
    TR_TRY(out.write(space.first(count)));
  }
}

}  // namespace tailrace
