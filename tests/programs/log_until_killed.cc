// Logs from several threads with crash_safe until it dies: log_until_killed OUTPUT COUNTS SEED END.
//
// COUNTS is a file of 64-bit numbers, one for each thread, and one more that is 1 once OUTPUT is
// open. Each says how many of that thread's calls have returned. Thread T's message N goes to /T.
// It is N in 8 bytes, and then N's low byte as often as size_of() says. SEED is the recording's id
// too. END is `kill`, to wait for one, or `abort` or `segfault`, which come after a random number
// of calls.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <tailrace/tailrace.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <iostream>
#include <random>
#include <thread>

namespace {

constexpr size_t max_threads = 3;
constexpr unsigned longest_life_seconds = 60;
/// So that a test that is slow to kill it does not fill the disk.
constexpr uint64_t max_messages = 200'000;

size_t size_of(uint64_t number) { return number % 997 == 500 ? 40'000 : number * 7 % 90; }

template <typename T>
T pick(std::mt19937& random, std::initializer_list<T> choices) {
  return std::data(choices)[random() % choices.size()];
}

[[noreturn]] void crash(std::string_view end) {
  if (end == "segfault") {
    void* forbidden = ::mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *static_cast<volatile char*>(forbidden) = 1;
  }
  std::abort();
}

void log_messages(tailrace::Recording& recording, size_t thread, uint64_t& count,
                  uint64_t pause_every, uint64_t crash_at, std::string_view end) {
  const std::string topic = "/" + std::to_string(thread);
  std::vector<std::byte> message;
  for (uint64_t number = 0; number < max_messages; ++number) {
    if (number == crash_at) crash(end);
    message.assign(sizeof number + size_of(number), static_cast<std::byte>(number));
    std::memcpy(message.data(), &number, sizeof number);
    recording.set_time("step", static_cast<int64_t>(number));
    recording.log(topic, std::span<const std::byte>(message));
    std::atomic_ref(count).store(number + 1);
    if (number % pause_every == 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::vector<std::string> words(argv, argv + argc);
  ::alarm(longest_life_seconds);
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  auto* const counts = static_cast<uint64_t*>(
      ::mmap(nullptr, (max_threads + 1) * sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED,
             ::open(words.at(2).c_str(), O_RDWR | O_CLOEXEC), 0));
  std::mt19937 random(std::stoul(words.at(3)));

  using tailrace::Compression;
  tailrace::Recording recording(
      "killed", {.id = words.at(3),
                 .ring_bytes = pick<size_t>(random, {4 << 10, 64 << 10, 1 << 20}),
                 .flush_interval = std::chrono::milliseconds(pick(random, {1, 5, 50})),
                 .crash_safe = true});
  recording.log("/calibration", R"({"focal": 525})", {.is_static = true});
  tailrace::FileOptions options{
      .compression = pick(random, {Compression::zstd, Compression::lz4, Compression::none}),
      .chunk_bytes = pick<size_t>(random, {2 << 10, 128 << 10, 1 << 20}),
      .sync = tailrace::SyncPolicy::never};
  if (words.at(1).ends_with('/'))
    options.rotate_size = pick<uint64_t>(random, {64 << 10, 512 << 10});
  if (const auto saved = recording.save(words.at(1), options); !saved.ok()) {
    std::cerr << saved.status().message() << '\n';
    return 1;
  }
  std::atomic_ref(counts[max_threads]).store(1);

  const std::string& end = words.at(4);
  std::vector<std::jthread> threads(1 + random() % max_threads);
  for (size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread(log_messages, std::ref(recording), i, std::ref(counts[i]),
                              pick<uint64_t>(random, {3, 100, max_messages}),
                              end == "kill" ? UINT64_MAX : random() % 3000, end);
  }
  ::pause();
}
