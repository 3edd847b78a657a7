#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "engine/json_output.h"

namespace tailrace::cli {
namespace {

Status get(engine::Engine& engine, const GetArguments& arguments) {
  const ProgressLine progress(engine.progress());
  TR_TRY(engine.load());
  const engine::TopicRef topic{arguments.recording, arguments.topic};
  TR_ASSIGN(const Time at, engine.time_of(arguments.at.value_or(engine::Moment{max_time}), topic,
                                          arguments.timeline));
  TR_ASSIGN(const auto latest, engine.latest_at(topic, arguments.timeline, at));
  std::string text;
  JsonWriter json(text);
  if (!latest) {
    json.null();
  } else if (const auto& undecoded = latest->undecoded) {
    json.begin_object().member("_error", undecoded->reason);
    json.member("_raw", to_bytes(undecoded->payload)).end_object();
  } else {
    engine::write_values(json, *latest);
  }
  return print(text + "\n");
}

}  // namespace

int run(const GetArguments& arguments) {
  SourceArguments sources = arguments.sources;
  // The start may be another topic's.
  if (!arguments.at || !arguments.at->is_offset) sources.readers.only_topics = {arguments.topic};
  engine::Engine engine(engine_options(sources));
  return conclude(engine, get(engine, arguments));
}

}  // namespace tailrace::cli
