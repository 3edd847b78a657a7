// usage: log_numbers PATH [NAME=VALUE...]
//
// Logs {"run": RUN, "n": 0} and so on to /n, for the tests of faults and for the soak, and prints
// what the SDK promises as it does. Errors go to standard error. SIGTERM ends it in order.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "base/errors.h"
#include "base/file.h"
#include "tailrace/tailrace.h"

namespace tailrace {
namespace {

using std::chrono::milliseconds;

std::atomic<bool> is_told_to_end = false;

class Settings {
 public:
  explicit Settings(std::span<char*> words) {
    for (const std::string_view word : words) {
      const size_t equals = word.find('=');
      values_.emplace(word.substr(0, equals), word.substr(equals + 1));
    }
  }

  std::string text(const std::string& name, const std::string& otherwise = {}) const {
    return values_.contains(name) ? values_.at(name) : otherwise;
  }
  std::optional<uint64_t> number(const std::string& name) const {
    return parse_integer<uint64_t>(text(name));
  }

 private:
  std::map<std::string, std::string> values_;
};

void print(int file, const auto&... parts) {
  const std::string line = concat(parts..., '\n');
  std::ignore = ::write(file, line.data(), line.size());
}

FileOptions file_options(const Settings& settings) {
  const std::string sync = settings.text("sync");
  FileOptions options{.overwrite = settings.number("overwrite") == 1,
                      .sync_interval = std::chrono::hours(1),
                      .rotate_size = settings.number("rotate_size"),
                      .keep = settings.number("keep"),
                      .prune_earlier_runs = settings.number("prune_earlier_runs") == 1};
  if (sync == "never") options.sync = SyncPolicy::never;
  if (sync == "periodic") options.sync = SyncPolicy::periodic;
  if (const auto span = settings.number("rotate_ms")) options.rotate_every = milliseconds(*span);
  options.chunk_bytes = settings.number("chunk_bytes").value_or(options.chunk_bytes);
  return options;
}

/// Counts the log calls that have returned, where a kill cannot lose it.
Result<std::atomic<uint64_t>*> map_counter(const std::string& path) {
  static std::atomic<uint64_t> unshared;
  if (path.empty()) return &unshared;
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  void* const memory =
      ::mmap(nullptr, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) return os_error("cannot map", path);
  return static_cast<std::atomic<uint64_t>*>(memory);
}

Status log_numbers(Recording& recording, const Settings& settings) {
  TR_ASSIGN(std::atomic<uint64_t>* const returned, map_counter(settings.text("counter")));
  const uint64_t run = settings.number("run").value_or(0);
  const uint64_t count = settings.number("count").value_or(UINT64_MAX);
  const uint64_t flush_every = settings.number("flush_every").value_or(UINT64_MAX);
  const milliseconds pause(settings.number("pause_ms").value_or(0));
  std::string noise(settings.number("noise").value_or(100), ' ');
  std::minstd_rand random(run + 1);
  for (uint64_t n = 0; n < count && !is_told_to_end; ++n) {
    for (char& letter : noise) letter = static_cast<char>('a' + random() % 26);
    TR_TRY(recording.log(
        "/n", concat(R"({"run":)", run, R"(,"n":)", n, R"(,"noise":")", noise, R"("})")));
    *returned = n + 1;
    if ((n + 1) % flush_every == 0 && recording.flush().ok())
      print(STDOUT_FILENO, "flushed ", n + 1);
    std::this_thread::sleep_for(pause);
  }
  return {};
}

Status run(const std::string& path, const Settings& settings) {
  Recording recording(
      settings.text("name", "numbers"),
      {.id = settings.text("id"),
       .ring_bytes = size_t{256} << 10,
       .flush_interval = milliseconds(settings.number("flush_ms").value_or(3'600'000)),
       .on_error = [](const Status& error) { print(STDERR_FILENO, error.message()); },
       .crash_safe = settings.number("crash_safe") == 1});
  TR_TRY(recording.log("/config", R"({"wheels":6})", {.is_static = true}));
  TR_TRY(recording.save(path, file_options(settings)).status());
  if (const auto port = settings.number("port")) {
    TR_TRY(
        recording.serve({.port = static_cast<uint16_t>(*port), .max_delay = milliseconds(60'000)})
            .status());
  }
  print(STDOUT_FILENO, "started");
  TR_TRY(log_numbers(recording, settings));
  if (settings.number("die") == 1) std::raise(SIGKILL);
  Status closed = recording.close();
  print(STDOUT_FILENO, "dropped ", recording.dropped());
  if (closed.ok()) print(STDOUT_FILENO, "closed");
  return closed;
}

}  // namespace
}  // namespace tailrace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace tailrace;
  if (argc < 2) return 2;
  std::signal(SIGTERM, [](int /*signal*/) { is_told_to_end = true; });
  const Status status = run(argv[1], Settings(std::span(argv, argc).subspan(2)));
  if (!status.ok()) print(STDERR_FILENO, status.message());
  return status.ok() ? 0 : 1;
}
