#include <unistd.h>

#include <cstdio>

#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/viewer.h"
#include "demo/project.h"
#include "demo/rover.h"

namespace tailrace::cli {
namespace {

Status drive(Recording& recording, engine::Engine& engine, const DemoArguments& arguments,
             const std::stop_token& stop) {
  TR_ASSIGN(const auto project, demo::Project::create());
  TR_TRY(engine.open_project(project->folder()));
  TR_ASSIGN(const auto server, start_viewer(engine, arguments.server));
  TR_TRY(print(concat("Its metrics view is ", printable(project->view_file()), "\n")));
  std::optional<std::chrono::duration<double>> duration;
  if (arguments.seconds) duration.emplace(*arguments.seconds);
  TR_TRY(demo::drive_rover(recording, duration, stop));
  return recording.close();
}

}  // namespace

int run(const DemoArguments& arguments) {
  if (!check_admission(arguments.server)) return exit_wrong_call;
  const std::stop_token stop = stop_on_interrupt();
  const bool keep = !arguments.output.empty();
  const std::string path =
      keep ? arguments.output : concat(scratch_folder(), "/tailrace-demo-", ::getpid(), ".mcap");
  engine::Engine engine(engine_options({{path}}));
  Recording recording("rover", {.labels = {{"robot", "demo"}}});
  Status status = recording.save(path).status();
  if (status.ok()) {
    status = print(concat("The rover is logging to ", printable(path), "\n"));
    if (status.ok()) status = drive(recording, engine, arguments, stop);
    if (!keep) std::remove(path.c_str());
  }
  return conclude(engine, status);
}

}  // namespace tailrace::cli
