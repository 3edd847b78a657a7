#include "cli/terminal.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "base/sleep.h"
#include "base/text.h"
#include "live/blot_tokens.h"

namespace tailrace::cli {
namespace {

constexpr std::chrono::milliseconds quiet_start{500};
constexpr std::chrono::milliseconds redraw_interval{100};
constexpr size_t bar_width = 30;
constexpr std::string_view erase_line = "\r\x1b[K";

/// There is one terminal, so there is one of these.
struct Line {
  std::mutex mutex;
  bool shown = false;
  bool dismissed = false;
};
constinit Line line;

void write_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void draw(const Progress& progress) {
  const uint64_t total = progress.total;
  const std::scoped_lock lock(line.mutex);
  if (line.dismissed || total == 0) return;
  const uint64_t done = std::min<uint64_t>(progress.done, total);
  const size_t filled = done * bar_width / total;
  write_error(concat(erase_line, progress.activity.load(), " [", std::string(filled, '#'),
                     std::string(bar_width - filled, ' '), "] ", done * 100 / total, "%"));
  line.shown = true;
}

}  // namespace

void print_note(std::string_view message) {
  ProgressLine::dismiss();
  write_error(concat("tailrace: ", live::blot_tokens(printable(message)), "\n"));
}

ProgressLine::ProgressLine(const Progress& progress) {
  const char* const terminal = ::secure_getenv("TERM");
  if (::isatty(STDERR_FILENO) == 0 || (terminal && std::string_view(terminal) == "dumb")) return;
  thread_ = std::jthread([&progress](const std::stop_token& stop) {
    sleep_unless_stopped(quiet_start, stop);
    for (; !stop.stop_requested(); sleep_unless_stopped(redraw_interval, stop)) draw(progress);
  });
}

void ProgressLine::dismiss() {
  const std::scoped_lock lock(line.mutex);
  if (std::exchange(line.shown, false)) write_error(erase_line);
  line.dismissed = true;
}

std::stop_token stop_on_interrupt() {
  // A handler may do little more than write to a descriptor, so a thread does the stopping.
  static const int signals = ::eventfd(0, EFD_CLOEXEC);
  std::stop_source source;
  std::thread([source] {
    eventfd_t count = 0;
    if (TEMP_FAILURE_RETRY(::eventfd_read(signals, &count)) == 0) source.request_stop();
  }).detach();
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { ::eventfd_write(signals, 1); };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
  return source.get_token();
}

}  // namespace tailrace::cli
