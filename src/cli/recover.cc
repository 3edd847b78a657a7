#include "engine/recover.h"

#include "cli/outcome.h"
#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

Status recover(const RecoverArguments& arguments, const std::shared_ptr<Problems>& problems,
               std::string& outcome) {
  Progress progress;
  const ProgressLine line(progress);
  TR_ASSIGN(const engine::RecoverReport report,
            engine::recover({arguments.input, arguments.output,
                             parse_compression(arguments.compression), stop_on_interrupt()},
                            problems, progress));
  outcome = concat("kept ", count_of(report.messages, "message"), " on ",
                   count_of(report.topics, "topic"), " in ", arguments.output);
  if (report.lost_messages > 0) {
    append(outcome, ", and lost ", report.lost_messages);
  } else if (std::ranges::any_of(problems->list(), &Problem::is_damage)) {
    append(outcome, ", and lost what was skipped");
  }
  return {};
}

}  // namespace

int run(const RecoverArguments& arguments) {
  const auto problems = std::make_shared<Problems>();
  std::string outcome;
  const Status status = recover(arguments, problems, outcome);
  const int exit_status = conclude(problems->list(), status);
  if (status.ok()) print_note(outcome);
  return exit_status;
}

}  // namespace tailrace::cli
