#include "cli/outcome.h"
#include "cli/result_writers.h"
#include "cli/terminal.h"
#include "engine/memory_limit.h"
#include "engine/replace_file.h"

namespace tailrace::cli {
namespace {

Status query(engine::Engine& engine, const QueryArguments& arguments) {
  if (!arguments.result.output.empty())
    TR_TRY(engine::check_not_in_sources(arguments.result.output, arguments.sources.paths));
  const ProgressLine progress(engine.progress());
  TR_TRY(engine.load());
  // From here there may be temporary files to remove.
  const std::stop_token stop = stop_on_interrupt();
  return write_result(
      arguments.result,
      [&](sql::ResultSink& sink) {
        return engine.sql(arguments.sql, /*trusted=*/true, sink, stop);
      },
      [&](const std::string& path) { return engine.sql_to_parquet(arguments.sql, path, stop); });
}

}  // namespace

int run(const QueryArguments& arguments) {
  if (const Status wrong = check(arguments.result); !wrong.ok()) {
    print_note(wrong.message());
    return exit_wrong_call;
  }
  engine::EngineOptions options = engine_options(arguments.sources);
  // A query that runs once may as well have the machine.
  if (!options.memory_limit) options.memory_limit = engine::allowed_memory() / 10 * 9;
  options.sources.readers.bundles_blocks = true;
  engine::Engine engine(std::move(options));
  return conclude(engine, query(engine, arguments));
}

}  // namespace tailrace::cli
