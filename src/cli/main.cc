#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <exception>
#include <system_error>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace {

void prepare_process() {
  // `| head` then ends us quietly, even under a parent that ignores the signal, as Python does.
  std::signal(SIGPIPE, SIG_DFL);
  // A folder's files all stay open.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  // A scan takes and frees a few megabytes for each chunk. By default glibc would return them to
  // the system each time, and faulting them in again costs as much as decompressing.
  ::mallopt(M_MMAP_THRESHOLD, 16 << 20);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  ::mallopt(M_TRIM_THRESHOLD, 32 << 20);  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

int main(int argc, char** argv) {
  using namespace tailrace::cli;
  try {
    prepare_process();
    return parse_and_run(argc, argv);
  } catch (const std::system_error& error) {
    // std::thread gives only the reason.
    const bool is_of_thread = error.code() == std::errc::resource_unavailable_try_again;
    print_note((is_of_thread ? "cannot start a thread: " : "") + std::string(error.what()));
    return exit_failed;
  } catch (const std::exception& error) {
    print_note(error.what());
    return exit_failed;
  }
}
