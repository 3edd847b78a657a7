#include "source/pooled_file.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "base/errors.h"

namespace tailrace::source {
namespace {

size_t most_open() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_NOFILE, &limit) == 0 ? std::max<size_t>(limit.rlim_cur / 2, 1) : 1;
}

std::string absolute(const std::string& path) {
  std::error_code unknown;
  const std::filesystem::path whole = std::filesystem::absolute(path, unknown);
  return unknown ? path : whole.string();
}

}  // namespace

struct PooledFile::Pool {
  std::mutex mutex;
  std::list<const PooledFile*> open;  ///< The last was read last.
};

// Descriptors are the process's, so this is too. It is never destroyed, since files may outlive it.
PooledFile::Pool& PooledFile::pool() {
  static Pool* const only = [] {
    const auto unlock = [] { pool().mutex.unlock(); };
    ::pthread_atfork([] { pool().mutex.lock(); }, unlock, unlock);
    return new Pool;
  }();
  return *only;
}

Result<std::shared_ptr<PooledFile>> PooledFile::open(const std::string& path) {
  TR_ASSIGN(std::shared_ptr<InputFile> file, open_input(path));
  auto pooled = std::make_shared<PooledFile>();
  pooled->path_ = absolute(path);
  pooled->facts_ = FileFacts::of(path).value_or(FileFacts());
  const std::scoped_lock lock(pool().mutex);
  pooled->enter(std::move(file));
  return pooled;
}

PooledFile::~PooledFile() {
  const std::scoped_lock lock(pool().mutex);
  if (file_) pool().open.erase(place_);
}

void PooledFile::enter(std::shared_ptr<InputFile> file) const {
  std::list<const PooledFile*>& open = pool().open;
  for (const size_t most = most_open(); open.size() >= most; open.pop_front()) {
    const PooledFile& oldest = *open.front();
    const Result<uint64_t> size = oldest.file_->size();
    if (size.ok()) oldest.size_when_closed_ = *size;
    oldest.file_ = nullptr;
  }
  file_ = std::move(file);
  place_ = open.insert(open.end(), this);
}

bool PooledFile::is_at_path() const {
  const std::optional<FileFacts> now = FileFacts::of(path_);
  return now && now->is_same_file(facts_);
}

Result<std::shared_ptr<InputFile>> PooledFile::hold() const {
  const std::scoped_lock lock(pool().mutex);
  if (file_) {
    pool().open.splice(pool().open.end(), pool().open, place_);
    return file_;
  }
  Result<std::shared_ptr<InputFile>> file = open_input(path_);
  if (!is_at_path()) return not_found("the file was moved, replaced or deleted");
  if (file.ok()) enter(*file);
  return file;
}

Result<uint64_t> PooledFile::size() const {
  const Result<std::shared_ptr<InputFile>> file = hold();
  if (file.ok()) return (*file)->size();
  if (file.status().code() != StatusCode::not_found) return file.status();
  const std::scoped_lock lock(pool().mutex);
  return size_when_closed_;
}

Result<size_t> PooledFile::read_at(uint64_t offset, std::span<std::byte> out) const {
  if (out.empty()) return size_t{0};
  TR_ASSIGN(const std::shared_ptr<InputFile> file, hold());
  return file->read_at(offset, out);
}

bool PooledFile::is_deleted() const {
  const std::scoped_lock lock(pool().mutex);
  return file_ ? file_->is_deleted() : !is_at_path();
}

void PooledFile::note_renamed(const std::string& path) {
  const std::scoped_lock lock(pool().mutex);
  path_ = absolute(path);
}

}  // namespace tailrace::source
