#include "base/file.h"
#include "cli/outcome.h"
#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

constexpr size_t default_memory_limit = size_t{1} << 30;

Status export_parquet(engine::Engine& engine, const ExportArguments& arguments) {
  const ProgressLine progress(engine.progress());
  // The rows of a file are held several times over while they are encoded and compressed.
  const size_t buffer_bytes = arguments.sources.memory_limit.value_or(default_memory_limit) / 8;
  TR_ASSIGN(const engine::ExportReport report,
            engine.export_parquet({arguments.output,
                                   {arguments.topics.begin(), arguments.topics.end()},
                                   arguments.trino_location,
                                   arguments.trino_schema,
                                   buffer_bytes,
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
