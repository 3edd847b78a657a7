#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "base/bytes.h"
#include "tailrace/status.h"

namespace tailrace {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  bool valid() const { return number_ >= 0; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// As open(), with O_CLOEXEC, and tried again when it is interrupted. A failure leaves `errno` set.
Descriptor open_descriptor(const std::string& path, int flags);

/// A file that may grow or shrink while it is read. Safe to share between threads.
class InputFile {
 public:
  virtual ~InputFile() = default;

  virtual Result<uint64_t> size() const = 0;
  /// Fills `out` from `offset`, and returns how much of it: less only at the end of the file.
  virtual Result<size_t> read_at(uint64_t offset, std::span<std::byte> out) const = 0;

  /// Whether it had a name, and no longer has any.
  virtual bool is_deleted() const { return false; }

  /// Exactly `count` bytes, or an error.
  Result<Buffer> read(uint64_t offset, size_t count) const;
};

/// A file written from start to end, without buffering.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  /// Writes the start of `bytes`, and returns how much of it: at least one byte, or an error.
  virtual Result<size_t> write_some(Bytes bytes) = 0;
  /// Waits until what was written would survive a loss of power.
  virtual Status sync() = 0;
  /// Reports the errors that the system held back. The destructor closes too, silently.
  virtual Status close() = 0;

  /// Writes all of `bytes`, or fails.
  Status write(Bytes bytes);
};

/// A file that is read back while it is written.
class ScratchFile : public InputFile, public OutputFile {
 public:
  /// Frees the disk's room for some bytes, where the file system can. They then read as zeros.
  virtual void punch_hole(uint64_t offset, uint64_t count) = 0;
};

Result<std::shared_ptr<InputFile>> open_input(const std::string& path);

enum class IfExists { fail, replace };
/// Holds an advisory lock on the file until it is closed, and replaces none that is locked.
Result<std::unique_ptr<OutputFile>> create_output(const std::string& path, IfExists if_exists);
/// Whether some program has that lock. An error means that it is unknown.
Result<bool> is_being_written(const std::string& path);

/// Writes to a duplicate of `descriptor`, from where that stands. Closing the file leaves the
/// original open and locked.
std::unique_ptr<OutputFile> shared_output(int descriptor, std::string name);
std::unique_ptr<OutputFile> standard_output();

/// Where large temporary files go: $TMPDIR, or else /var/tmp, since /tmp is often held in memory.
std::string scratch_folder();

/// An empty, nameless file in `folder`, which is gone once it is closed.
Result<std::unique_ptr<ScratchFile>> create_scratch(const std::string& folder);

/// A scratch file that holds what `fill` writes.
Result<std::shared_ptr<InputFile>> spool(const std::function<Status(OutputFile&)>& fill);

/// Copies a pipe, or standard input for "-", to its end.
Status copy_stream(const std::string& path, OutputFile& out);

}  // namespace tailrace
