#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/errors.h"
#include "base/file.h"
#include "live/detached.h"
#include "live/server_state.h"
#include "tailrace/recording.h"

namespace tailrace {
namespace {

using namespace std::chrono_literals;

constexpr auto start_patience = 30s;

std::vector<std::string> viewer_command(const SpawnOptions& options, const std::string& url) {
  const char* const named = ::secure_getenv("TAILRACE_PROGRAM");
  std::string program = options.program;
  if (program.empty()) program = named != nullptr && *named != 0 ? named : "tailrace";
  std::vector<std::string> words = {program,      "view",           url,
                                    "--no-token", "--no-reconnect", "--idle-exit=60s"};
  if (!options.open_browser) words.emplace_back("--no-open");
  if (!options.memory_limit.empty()) words.push_back("--memory-limit=" + options.memory_limit);
  return words;
}

std::string read_start(const Descriptor& output) {
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(::pread(output.get(), text.data(), text.size(), 0), 0));
  return text;
}

/// Returns the address of its page, once it has told that and has subscribed.
Result<std::string> await_viewer(pid_t child, const Descriptor& output, const Server& server) {
  for (const auto start = live::Clock::now(); live::Clock::now() < start + start_patience;) {
    const bool has_ended = ::waitpid(child, nullptr, WNOHANG) != 0;
    const std::string text = read_start(output);
    if (has_ended) {
      return Status(StatusCode::io_error,
                    "the viewer ended: " + printable(text.substr(0, text.find('\n'))));
    }
    const size_t url = text.find("http://");
    const size_t end = text.find(' ', url);
    if (end != std::string::npos && live::ServerState::of(server).counts.viewers > 0) {
      return text.substr(url, end - url);
    }
    std::this_thread::sleep_for(5ms);
  }
  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, 0);
  return Status(StatusCode::io_error,
                concat("the viewer did not connect within ", start_patience.count(), " s"));
}

Result<Viewer> start_viewer(const SpawnOptions& options, const Server& server) {
  // Unlike a pipe, it may still be written to when this program has ended.
  const Descriptor output(::memfd_create("tailrace-view", MFD_CLOEXEC));
  if (!output.valid()) return os_error("cannot start", "the viewer");
  const Result<pid_t> child =
      live::start_detached(viewer_command(options, server.url()), output.get());
  if (!child.ok()) {
    return Status(StatusCode::io_error,
                  child.status().message() + "; put tailrace on PATH, or set TAILRACE_PROGRAM");
  }
  TR_ASSIGN(std::string url, await_viewer(*child, output, server));
  live::reap_later(*child);
  return Viewer{std::move(url), *child, server};
}

}  // namespace

Result<Viewer> Recording::spawn(const SpawnOptions& options, const SinkOptions& content) {
  // No link is slow here, and a script that logs in a burst and exits must lose nothing.
  const ServeOptions local{
      .port = 0, .queue_bytes = size_t{512} << 20, .max_delay = 1min, .linger = 20s};
  TR_ASSIGN(const Server server, serve(local, content));
  Result<Viewer> viewer = start_viewer(options, server);
  if (!viewer.ok()) std::ignore = server.close();
  return viewer;
}

}  // namespace tailrace
