#include "cli/viewer.h"

#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "cli/output.h"
#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

/// Beside the Foxglove protocol's 8765.
constexpr uint16_t default_port = 8764;

/// If this fails, the user still has the address.
void open_in_browser(std::string address) {
  // With no desktop, xdg-open would start a text browser in this terminal.
  constexpr std::array signs = {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"};
  if (std::ranges::none_of(signs, ::secure_getenv)) return;

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    ::posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  // The browser must not keep our port open, nor end with our Ctrl-C.
  ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  std::string program = "xdg-open";
  const std::array<char*, 3> words = {program.data(), address.data(), nullptr};
  pid_t child = 0;
  if (::posix_spawnp(&child, program.c_str(), &actions, &attributes, words.data(), environ) == 0) {
    std::thread([child] { ::waitpid(child, nullptr, 0); }).detach();
  }
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
}

}  // namespace

Result<std::unique_ptr<server::HttpServer>> start_viewer(engine::Engine& engine,
                                                         const ServerArguments& arguments) {
  // Each arena would keep memory of its own that was freed, which no limit could hold.
  ::mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): it only sets a number
  TR_TRY(engine.follow(print_note));
  auto listening = server::serve(engine, arguments.port.value_or(default_port));
  if (!listening.ok() && !arguments.port) listening = server::serve(engine, 0);
  TR_TRY(listening.status());
  const std::string address = concat("http://127.0.0.1:", (*listening)->port(), "/");
  TR_TRY(print(concat("Viewing at ", address, " (Ctrl-C ends it)\n")));
  if (!arguments.no_open) open_in_browser(address);
  return listening;
}

}  // namespace tailrace::cli
