#include "base/sleep.h"
#include "cli/metrics.h"
#include "cli/outcome.h"
#include "cli/terminal.h"
#include "cli/viewer.h"

namespace tailrace::cli {
namespace {

Status view(engine::Engine& engine, const ViewArguments& arguments) {
  const std::stop_token stop = stop_on_interrupt();
  if (!arguments.project.empty()) TR_TRY(engine.open_project(arguments.project));
  TR_ASSIGN(const auto server, start_viewer(engine, arguments.server));
  if (!arguments.project.empty()) note_faults_of_views(engine, stop);
  while (!stop.stop_requested()) sleep_unless_stopped(std::chrono::hours(24), stop);
  return {};
}

}  // namespace

int run(const ViewArguments& arguments) {
  engine::Engine engine(engine_options(arguments.sources));
  return conclude(engine, view(engine, arguments));
}

}  // namespace tailrace::cli
