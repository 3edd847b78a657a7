#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/terminal.h"

namespace tailrace::cli {

int run(const ServeArguments& arguments) {
  using Mode = engine::PlaybackOptions::Mode;
  const live::Admission admission = admission_of(arguments.server);
  if (!check_admission(arguments.server)) return exit_wrong_call;
  engine::PlaybackOptions options{.server = {arguments.server.port.value_or(ServeOptions().port),
                                             admission.host, admission.token, admission.no_token,
                                             admission.allow_origins, admission.allow_hosts},
                                  .content = arguments.content,
                                  .ends_with_sources = arguments.until == "end",
                                  .speed = arguments.speed.value_or(1),
                                  .start = arguments.start.value_or(engine::Moment{min_time}),
                                  .loops = arguments.loop,
                                  .stop = stop_on_interrupt(),
                                  .on_notice = print_note};
  if (arguments.follow) options.mode = Mode::live;
  if (arguments.speed || arguments.start || arguments.loop) options.mode = Mode::replay;
  options.on_listening = [&](const Server& server, Mode mode) {
    return print(concat(mode == Mode::live ? "Serving live at " : "Replaying at ", server.url(),
                        admission.token.empty() ? "" : "?token=TOKEN", " (Ctrl-C ends it)\n"));
  };
  const SourceArguments& sources = arguments.sources;
  engine::Engine engine({{sources.paths, sources.labels, sources.readers}, streaming_memory_limit});
  return conclude(engine, engine.serve(options));
}

}  // namespace tailrace::cli
