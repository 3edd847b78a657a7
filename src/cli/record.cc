#include "engine/relay/record.h"

#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/terminal.h"

namespace tailrace::cli {

int run(const RecordArguments& arguments) {
  engine::RecordOptions options{arguments.address,
                                arguments.output,
                                arguments.files,
                                arguments.content,
                                arguments.sources.readers.latch,
                                arguments.sources.labels,
                                arguments.until == "end",
                                stop_on_interrupt(),
                                print_note};
  options.files.compression = parse_compression(arguments.compression);
  options.on_start = [&] {
    return print(concat("Recording to ", printable(arguments.output), " (Ctrl-C ends it)\n"));
  };
  engine::RecordReport report;
  Status status = engine::record(options, report);
  if (status.ok()) status = print(concat("Recorded ", count_of(report.messages, "message"), "\n"));
  return conclude(report.problems, status);
}

}  // namespace tailrace::cli
