#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

source::Until parse_until(std::string_view name) {
  if (name == "first-end") return source::Until::first_end;
  return name == "never" ? source::Until::never : source::Until::end;
}

}  // namespace

int run(const CatArguments& arguments) {
  engine::ReaderOptions readers = arguments.sources.readers;
  readers.only_topics = arguments.topics;
  engine::Engine engine({{arguments.sources.paths, {}, readers}, streaming_memory_limit});
  engine::CatOptions options{{arguments.topics.begin(), arguments.topics.end()}};
  std::optional<ProgressLine> progress;
  if (arguments.follow) {
    options.follow_until = parse_until(arguments.until);
    options.stop = stop_on_interrupt();
    options.on_notice = print_note;
  } else {
    progress.emplace(engine.progress());
  }
  Output output;
  const Status status = engine.cat(options, output);
  return conclude(engine, status.ok() ? output.close() : status);
}

}  // namespace tailrace::cli
