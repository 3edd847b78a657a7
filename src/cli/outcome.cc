#include "cli/outcome.h"

#include <algorithm>
#include <cstdlib>

#include "cli/terminal.h"

namespace tailrace::cli {

engine::EngineOptions engine_options(const SourceArguments& sources) {
  return {{sources.paths, sources.labels, sources.readers},
          sources.memory_limit,
          /*limit_whole_process=*/true};
}

Compression parse_compression(std::string_view name) {
  if (name == "none") return Compression::none;
  return name == "lz4" ? Compression::lz4 : Compression::zstd;
}

live::Admission admission_of(const ServerArguments& server) {
  live::Admission admission = server.admission;
  const char* const token = ::secure_getenv("TAILRACE_TOKEN");
  if (token != nullptr && admission.token.empty() && !admission.no_token) admission.token = token;
  return admission;
}

bool check_admission(const ServerArguments& server) {
  const Status status = live::Gate::create(admission_of(server)).status();
  if (!status.ok()) print_note(status.message());
  return status.ok();
}

int conclude(const engine::Engine& engine, const Status& status) {
  return conclude(engine.problems(), status);
}

int conclude(const std::vector<Problem>& problems, const Status& status) {
  for (const Problem& problem : problems) print_note(problem.subject + ": " + problem.describe());
  if (status.ok()) {
    return std::ranges::any_of(problems, &Problem::is_damage) ? exit_damage_skipped : exit_done;
  }
  print_note(status.message());
  return status.code() == StatusCode::cancelled ? exit_interrupted : exit_failed;
}

}  // namespace tailrace::cli
