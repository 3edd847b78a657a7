#include "cli/outcome.h"
#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

Status merge(engine::Engine& engine, const MergeArguments& arguments) {
  const ProgressLine progress(engine.progress());
  TR_ASSIGN(const engine::MergeReport report,
            engine.merge({arguments.output,
                          arguments.start.value_or(engine::Moment{min_time}),
                          arguments.end.value_or(engine::Moment{max_time}),
                          {arguments.topics.begin(), arguments.topics.end()},
                          parse_compression(arguments.compression),
                          arguments.drop_repeats,
                          stop_on_interrupt()}));
  // The usual cause is a time that was meant from the recording's start.
  if (report.messages == 0 && !report.source_times.empty() && (arguments.start || arguments.end)) {
    print_note(concat("the clip is empty: the sources' log times are from ",
                      format_timestamp(report.source_times.min), " to ",
                      format_timestamp(report.source_times.max), "; +90s counts from their start"));
  }
  return {};
}

}  // namespace

int run(const MergeArguments& arguments) {
  const auto& [start, end] = std::tie(arguments.start, arguments.end);
  if (start && end && start->is_offset == end->is_offset && start->time > end->time) {
    print_note("--start is after --end");
    return exit_wrong_call;
  }
  engine::Engine engine(
      {{arguments.sources.paths, arguments.sources.labels, arguments.sources.readers},
       streaming_memory_limit});
  return conclude(engine, merge(engine, arguments));
}

}  // namespace tailrace::cli
