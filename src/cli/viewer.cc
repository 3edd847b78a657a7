#include "cli/viewer.h"

#include <malloc.h>

#include <array>
#include <cstdlib>

#include "base/percent_encoding.h"
#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "live/detached.h"

namespace tailrace::cli {
namespace {

/// Beside the Foxglove protocol's 8765.
constexpr uint16_t default_port = 8764;

/// If this fails, the user still has the address.
void open_in_browser(const std::string& address) {
  // With no desktop, xdg-open would start a text browser in this terminal.
  constexpr std::array signs = {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"};
  if (std::ranges::none_of(signs, ::secure_getenv)) return;
  const Result<pid_t> child = live::start_detached({"xdg-open", address});
  if (child.ok()) live::reap_later(*child);
}

}  // namespace

Result<std::unique_ptr<server::HttpServer>> start_viewer(engine::Engine& engine,
                                                         const ServerArguments& arguments) {
  // Each arena would keep memory of its own that was freed, which no limit could hold.
  ::mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): it only sets a number
  TR_ASSIGN(const live::Gate gate, live::Gate::create(admission_of(arguments)));
  TR_TRY(engine.follow(print_note));
  server::Limits limits;
  limits.query_time = arguments.query_timeout.value_or(limits.query_time);
  limits.requests_per_second = arguments.request_rate.value_or(limits.requests_per_second);
  auto listening = server::serve(engine, gate, arguments.port.value_or(default_port), limits);
  if (!listening.ok() && !arguments.port) listening = server::serve(engine, gate, 0, limits);
  TR_TRY(listening.status());
  const std::string address = concat("http://", gate.authority((*listening)->port()), "/",
                                     gate.token().empty() ? "" : "?token=");
  TR_TRY(print(
      concat("Viewing at ", address, gate.token().empty() ? "" : "TOKEN", " (Ctrl-C ends it)\n")));
  if (!arguments.no_open) open_in_browser(address + percent_encode(gate.token()));
  return listening;
}

}  // namespace tailrace::cli
