#include "demo/project.h"

#include <cstdlib>
#include <filesystem>

#include "base/errors.h"
#include "base/file.h"

namespace tailrace::demo {
namespace {

constexpr std::string_view battery_view =
#include "demo/battery.yaml.inc"
    ;

}  // namespace

Result<std::unique_ptr<Project>> Project::create() {
  std::string folder = scratch_folder() + "/tailrace-demo-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) return os_error("cannot create", folder);
  auto project = std::make_unique<Project>(std::move(folder));
  TR_ASSIGN(const auto file, create_output(project->view_file(), IfExists::fail));
  TR_TRY(file->write(to_bytes(battery_view)));
  TR_TRY(file->close());
  return project;
}

Project::~Project() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace tailrace::demo
