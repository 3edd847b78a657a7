#include "base/file.h"
#include "cli/outcome.h"
#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

Status export_parquet(engine::Engine& engine, const ExportArguments& arguments) {
  const ProgressLine progress(engine.progress());
  const size_t limit = arguments.sources.memory_limit.value_or(engine::default_export_memory);
  TR_ASSIGN(const engine::ExportReport report,
            engine.export_parquet({arguments.output,
                                   {arguments.topics.begin(), arguments.topics.end()},
                                   arguments.trino_location,
                                   arguments.trino_schema,
                                   limit,
                                   stop_on_interrupt(),
                                   print_note}));
  ProgressLine::dismiss();
  const std::string summary =
      report.messages == 0
          ? "nothing new to export\n"
          : concat("exported ", count_of(report.messages, "message"), " in ",
                   count_of(report.files, "file"), " of ", count_of(report.bytes, "byte"), "\n");
  return standard_output()->write(to_bytes(summary));
}

}  // namespace

int run(const ExportArguments& arguments) {
  const SourceArguments& sources = arguments.sources;
  engine::Engine engine({{sources.paths, sources.labels, sources.readers}, streaming_memory_limit});
  return conclude(engine, export_parquet(engine, arguments));
}

}  // namespace tailrace::cli
