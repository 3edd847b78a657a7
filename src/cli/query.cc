#include "cli/outcome.h"
#include "cli/result_writers.h"
#include "cli/terminal.h"
#include "engine/memory_limit.h"
#include "engine/replace_file.h"

namespace tailrace::cli {
namespace {

Status write_text(engine::Engine& engine, const QueryArguments& arguments, Output output,
                  const std::stop_token& stop) {
  const auto writer =
      text_writer(choose_format(arguments.format, arguments.output), output, arguments.raw_csv);
  TR_TRY(engine.sql(arguments.sql, /*trusted=*/true, *writer, stop));
  return output.close();
}

Status query(engine::Engine& engine, const QueryArguments& arguments) {
  if (!arguments.output.empty())
    TR_TRY(engine::check_not_in_sources(arguments.output, arguments.sources.paths));
  const ProgressLine progress(engine.progress());
  TR_TRY(engine.load());
  // From here there may be temporary files to remove.
  const std::stop_token stop = stop_on_interrupt();
  if (arguments.output.empty()) return write_text(engine, arguments, Output(), stop);

  return engine::replace_file(arguments.output, [&](const std::string& path) -> Status {
    if (choose_format(arguments.format, arguments.output) == "parquet")
      return engine.sql_to_parquet(arguments.sql, path, stop);
    TR_ASSIGN(auto file, create_output(path, IfExists::replace));
    return write_text(engine, arguments, Output(std::move(file)), stop);
  });
}

}  // namespace

int run(const QueryArguments& arguments) {
  if (arguments.format == "parquet" && arguments.output.empty()) {
    print_note("--format parquet needs a file: add -o FILE");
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
