#include "engine/inherited_output.h"

#include <fcntl.h>

#include "base/errors.h"
#include "base/text.h"

namespace tailrace::engine {

namespace fs = std::filesystem;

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
  return shared_output(number, shown);
}

}  // namespace tailrace::engine
