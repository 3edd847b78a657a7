#include "cli/outcome.h"
#include "cli/result_writers.h"
#include "cli/terminal.h"
#include "engine/memory_limit.h"
#include "engine/replace_file.h"

namespace tailrace::cli {
namespace {

std::string choose_format(const QueryArguments& arguments) {
  if (!arguments.format.empty()) return arguments.format;
  const std::string name = ascii_lower(arguments.output);
  for (const auto* format : {"csv", "json", "jsonl", "parquet"}) {
    if (name.ends_with(concat(".", format))) return format;
  }
  return "table";
}

Status write_text(engine::Engine& engine, const QueryArguments& arguments, Output output,
                  const std::stop_token& stop) {
  const std::string format = choose_format(arguments);
  std::unique_ptr<sql::ResultSink> writer;
  if (format == "table") {
    writer = table_writer(output);
  } else if (format == "csv") {
    writer = csv_writer(output, arguments.raw_csv);
  } else {
    writer = json_writer(output, format == "jsonl");
  }
  TR_TRY(engine.sql(arguments.sql, /*trusted=*/true, *writer, stop));
  return output.close();
}

Status query(engine::Engine& engine, const QueryArguments& arguments) {
  const ProgressLine progress(engine.progress());
  TR_TRY(engine.load());
  // From here there may be temporary files to remove.
  const std::stop_token stop = stop_on_interrupt();
  if (arguments.output.empty()) return write_text(engine, arguments, Output(), stop);

  for (const source::FileStatus& file : engine.overview().files) {
    TR_TRY(engine::check_not_a_source(arguments.output, {&file.path, 1}));
  }
  return engine::replace_file(arguments.output, [&](const std::string& path) -> Status {
    if (choose_format(arguments) == "parquet")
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
  engine::Engine engine(std::move(options));
  return conclude(engine, query(engine, arguments));
}

}  // namespace tailrace::cli
