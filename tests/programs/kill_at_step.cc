// A library to preload. It kills the process just before the call of fsync(), rename() or unlink()
// that KILL_AT_STEP numbers, from 1.

#include <dlfcn.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace {

void count_step() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment
  static std::atomic<long> steps_left = std::strtol(std::getenv("KILL_AT_STEP"), nullptr, 10);
  if (--steps_left == 0) std::raise(SIGKILL);
}

template <typename... Arguments>
int step(const char* name, Arguments... arguments) {
  count_step();
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
extern "C" {
int fsync(int file) { return step("fsync", file); }
int rename(const char* from, const char* to) noexcept { return step("rename", from, to); }
int unlink(const char* path) noexcept { return step("unlink", path); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
