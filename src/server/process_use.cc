#include "server/process_use.h"

#include <sys/resource.h>

#include <ctime>
#include <filesystem>

#include "engine/memory_limit.h"

namespace tailrace::server {
namespace {

uint64_t count_entries(const char* folder) {
  uint64_t count = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    ++count;
  }
  return count;
}

}  // namespace

ProcessUse ProcessUse::measure() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  const uint64_t listed = count_entries("/proc/self/fd");
  return {.resident_bytes = engine::resident_memory(),
          .open_descriptors = listed > 0 ? listed - 1 : 0,  // The listing takes one itself.
          .max_descriptors = files.rlim_cur,
          .threads = count_entries("/proc/self/task"),
          .cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC};
}

}  // namespace tailrace::server
