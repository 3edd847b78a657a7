#pragma once

#include <list>
#include <memory>
#include <string>

#include "base/file.h"
#include "source/file_facts.h"

namespace tailrace::source {

/// A source's file. All of them together hold at most half of the descriptors that the process may
/// have: past that, the one that was read longest ago is closed until it is read again.
class PooledFile final : public InputFile {
 public:
  static Result<std::shared_ptr<PooledFile>> open(const std::string& path);

  PooledFile() = default;
  PooledFile(const PooledFile&) = delete;
  PooledFile& operator=(const PooledFile&) = delete;
  ~PooledFile() override;

  // A file that lost its name while it was closed keeps its size, and cannot be read.
  Result<uint64_t> size() const override;
  Result<size_t> read_at(uint64_t offset, std::span<std::byte> out) const override;
  bool is_deleted() const override;

  void note_renamed(const std::string& path);

 private:
  struct Pool;
  static Pool& pool();

  Result<std::shared_ptr<InputFile>> hold() const;
  /// With the pool's lock.
  void enter(std::shared_ptr<InputFile> file) const;
  bool is_at_path() const;

  FileFacts facts_;  ///< As of its opening.

  // Under the pool's lock.
  std::string path_;                         ///< Absolute.
  mutable std::shared_ptr<InputFile> file_;  ///< Null while it is closed.
  mutable std::list<const PooledFile*>::iterator place_;
  mutable uint64_t size_when_closed_ = 0;
};

}  // namespace tailrace::source
