#include "source/file_facts.h"

#include <sys/stat.h>

namespace tailrace::source {

std::optional<FileFacts> FileFacts::of(const std::string& path) {
  struct stat facts{};
  if (::stat(path.c_str(), &facts) != 0) return std::nullopt;
  return FileFacts{facts.st_dev, facts.st_ino, static_cast<uint64_t>(facts.st_size),
                   facts.st_mtim.tv_sec * nanos_per_second + facts.st_mtim.tv_nsec};
}

}  // namespace tailrace::source
