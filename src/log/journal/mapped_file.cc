#include "log/journal/mapped_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cerrno>

#include "base/errors.h"
#include "base/file.h"

namespace tailrace::detail {
namespace {

/// The largest page of the processors that robots use.
constexpr size_t alignment = size_t{64} << 10;

}  // namespace

Result<std::shared_ptr<MappedFile>> MappedFile::create(const std::string& path) {
  auto file = std::make_shared<MappedFile>();
  file->path_ = path;
  file->descriptor_ = open_descriptor(path, O_RDWR | O_CREAT | O_EXCL);
  if (!file->descriptor_.valid()) return os_error("cannot create", path);
  Status locked = file->lock();
  if (locked.ok()) return file;
  file->remove();
  return locked;
}

// A forked child shares the locks of all descriptors, and may outlive us. So this one is held by
// nothing but a mapping, which a child does not get.
Status MappedFile::lock() {
  const Descriptor holder = open_descriptor(path_, O_RDWR);
  if (!holder.valid() || TEMP_FAILURE_RETRY(::flock(holder.get(), LOCK_EX)) != 0) {
    return os_error("cannot lock", path_);
  }
  void* page = ::mmap(nullptr, 1, PROT_NONE, MAP_SHARED, holder.get(), 0);
  if (page == MAP_FAILED) return os_error("cannot map", path_);
  ::madvise(page, 1, MADV_DONTFORK);
  lock_ = Mapping({static_cast<std::byte*>(page), 1}, 0,
                  [](std::span<std::byte> bytes) { ::munmap(bytes.data(), bytes.size()); });
  return {};
}

Result<Mapping> MappedFile::allocate(size_t size, Place place) {
  size = std::max((size + alignment - 1) / alignment * alignment, alignment);
  const size_t room = std::bit_ceil(size);
  std::unique_lock lock(mutex_);
  const auto reused = place == Place::anywhere ? free_.find(room) : free_.end();
  const uint64_t offset = reused == free_.end() ? end_ : reused->second;
  do {
    errno =
        ::posix_fallocate(descriptor_.get(), static_cast<off_t>(offset), static_cast<off_t>(size));
  } while (errno == EINTR);
  const auto give_up = [&](std::string_view action) {
    Status error = os_error(action, path_);
    punch_hole({offset, size});  // What it did get would be missing for the recording itself.
    return error;
  };
  if (errno != 0) return give_up("cannot make room in");
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_.get(),
                        static_cast<off_t>(offset));
  if (memory == MAP_FAILED) return give_up("cannot map");
  const std::span bytes(static_cast<std::byte*>(memory), size);
  if (reused == free_.end()) {
    end_ += room;
  } else {
    free_.erase(reused);
  }
  mapped_[bytes.data()] = {offset, size};
  lock.unlock();

  prepare_to_write(bytes);
  return Mapping(bytes, offset,
                 [file = shared_from_this()](std::span<std::byte> own) { file->give_back(own); });
}

void MappedFile::give_back(std::span<std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  const auto [offset, size] = mapped_.extract(bytes.data()).mapped();
  ::munmap(bytes.data(), size);
  if (!descriptor_.valid()) return;
  punch_hole({offset, size});
  free_.emplace(std::bit_ceil(size), offset);
}

void MappedFile::punch_hole(Extent extent) {
  ::fallocate(descriptor_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(extent.offset), static_cast<off_t>(extent.size));
  // A failed reservation may have left blocks past the file's end.
  if (extent.offset == end_) std::ignore = ::ftruncate(descriptor_.get(), static_cast<off_t>(end_));
}

void MappedFile::remove() {
  const std::scoped_lock lock(mutex_);
  if (!descriptor_.valid()) return;
  ::unlink(path_.c_str());
  descriptor_ = Descriptor();
  lock_ = {};
}

void MappedFile::detach() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [memory, extent] : mapped_) {
    std::ignore = ::mmap(memory, extent.size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
  }
}

}  // namespace tailrace::detail
