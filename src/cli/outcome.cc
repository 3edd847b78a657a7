#include "cli/outcome.h"

#include <algorithm>

#include "cli/terminal.h"

namespace tailrace::cli {

engine::EngineOptions engine_options(const SourceArguments& sources) {
  return {{sources.paths, sources.labels, sources.readers},
          sources.memory_limit,
          /*limit_whole_process=*/true};
}

int conclude(const engine::Engine& engine, const Status& status) {
  const std::vector<Problem> problems = engine.problems();
  for (const Problem& problem : problems) print_note(problem.subject + ": " + problem.describe());
  if (status.ok()) {
    return std::ranges::any_of(problems, &Problem::is_damage) ? exit_damage_skipped : exit_done;
  }
  print_note(status.message());
  return status.code() == StatusCode::cancelled ? exit_interrupted : exit_failed;
}

}  // namespace tailrace::cli
