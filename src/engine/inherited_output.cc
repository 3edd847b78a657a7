#include "engine/inherited_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/errors.h"
#include "base/text.h"

namespace tailrace::engine {
namespace {

namespace fs = std::filesystem;

class InheritedOutput final : public OutputFile {
 public:
  InheritedOutput(int number, std::string shown) : number_(number), shown_(std::move(shown)) {}

  Result<size_t> write_some(Bytes bytes) override {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
    if (count < 0) return os_error("cannot write", shown_);
    return static_cast<size_t>(count);
  }

  Status sync() override {
    // A socket has nothing to sync.
    if (TEMP_FAILURE_RETRY(::fsync(number_)) == 0 || errno == EINVAL) return {};
    return os_error("cannot sync", shown_);
  }

  /// It is not ours to close.
  Status close() override { return {}; }

 private:
  const int number_;
  const std::string shown_;
};

}  // namespace

bool names_descriptor(const fs::path& path) {
  return path.native().starts_with("/proc/") && path.parent_path().filename() == "fd";
}

Result<std::unique_ptr<OutputFile>> inherited_output(const fs::path& path,
                                                     const std::string& shown) {
  std::error_code unknown;
  if (!path.native().starts_with(fs::canonical("/proc/self", unknown).native() + "/") || unknown)
    return invalid_argument("cannot write ", shown, ": it is another program's descriptor");
  const int number = parse_integer<int>(path.filename().native()).value_or(-1);
  // One that closes on exec was not inherited: it is a file that we have opened ourselves.
  if (::fcntl(number, F_GETFD) != 0 || (::fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY)
    return invalid_argument("cannot write ", shown, ": that descriptor is not open for writing");
  return std::make_unique<InheritedOutput>(number, shown);
}

}  // namespace tailrace::engine
