#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/viewer.h"
#include "demo/project.h"
#include "demo/rover.h"

namespace tailrace::cli {
namespace {

Status drive(const demo::Project& project, const std::string& path, engine::Engine& engine,
             const DemoArguments& arguments, const std::stop_token& stop) {
  FileOptions files;
  if (arguments.output.empty()) files = {.rotate_every = std::chrono::minutes(1), .keep = 10};
  Recording recording("rover", {.labels = {{"robot", "demo"}}});
  TR_TRY(recording.save(path, files).status());
  TR_TRY(print(concat("The rover is logging to ", printable(path), "\n")));
  TR_TRY(engine.open_project(project.folder()));
  TR_ASSIGN(const auto server, start_viewer(engine, arguments.server));
  TR_TRY(print(concat("Its metrics view is ", printable(project.view_file()), "\n")));
  std::optional<std::chrono::duration<double>> duration;
  if (arguments.seconds) duration.emplace(*arguments.seconds);
  TR_TRY(demo::drive_rover(recording, duration, stop));
  return recording.close();
}

}  // namespace

int run(const DemoArguments& arguments) {
  if (!check_admission(arguments.server)) return exit_wrong_call;
  const std::stop_token stop = stop_on_interrupt();
  const auto project = demo::Project::create();
  if (!project.ok()) return conclude(std::vector<Problem>(), project.status());
  const std::string path =
      arguments.output.empty() ? (*project)->folder() + "/run/" : arguments.output;
  engine::Engine engine(engine_options({{path}}));
  return conclude(engine, drive(**project, path, engine, arguments, stop));
}

}  // namespace tailrace::cli
