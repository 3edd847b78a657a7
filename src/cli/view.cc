#include <algorithm>

#include "base/sleep.h"
#include "cli/outcome.h"
#include "cli/terminal.h"
#include "cli/viewer.h"
#include "metrics/service.h"
#include "views/robot/packages.h"

namespace tailrace::cli {
namespace {

/// Loads the project's views once the followed sources are read, and prints what is wrong.
void note_faults_of_views(engine::Engine& engine, const std::stop_token& stop) {
  const auto service = engine.metrics();
  if (!service.ok()) return;
  engine.wait_until_read(stop);
  const auto views = (*service)->views(stop);
  if (!views.ok()) return;
  if (views->empty()) print_note("the project has no metrics view yet");
  for (const MetricsView& view : *views) {
    if (!view.error.empty()) print_note(view.error);
    for (const std::string& warning : view.warnings) print_note(warning);
  }
}

Status view(engine::Engine& engine, const ViewArguments& arguments) {
  const std::stop_token stop = stop_on_interrupt();
  if (!arguments.project.empty()) TR_TRY(engine.open_project(arguments.project));
  views::robot::set_package_paths(engine.resolver(), arguments.package_paths);
  TR_ASSIGN(const auto server, start_viewer(engine, arguments.server));
  if (!arguments.project.empty()) note_faults_of_views(engine, stop);
  const auto is_idle = [&] {
    return arguments.idle_exit &&
           std::chrono::steady_clock::now() > server->last_used() + *arguments.idle_exit &&
           std::ranges::none_of(engine.overview().files, &source::FileStatus::has_writer);
  };
  while (!stop.stop_requested() && !is_idle()) {
    sleep_unless_stopped(std::chrono::seconds(arguments.idle_exit ? 1 : 86'400), stop);
  }
  return {};
}

}  // namespace

int run(const ViewArguments& arguments) {
  if (!check_admission(arguments.server)) return exit_wrong_call;
  engine::Engine engine(engine_options(arguments.sources));
  return conclude(engine, view(engine, arguments));
}

}  // namespace tailrace::cli
