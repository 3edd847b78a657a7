#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "engine/json_output.h"

namespace tailrace::cli {
namespace {

Status get(engine::Engine& engine, const GetArguments& arguments) {
  const ProgressLine progress(engine.progress());
  TR_TRY(engine.load());
  TR_ASSIGN(const std::optional<store::Latest> latest,
            engine.latest_at({arguments.recording, arguments.topic}, arguments.timeline,
                             arguments.at.value_or(max_time)));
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
  sources.readers.only_topics = {arguments.topic};
  engine::Engine engine(engine_options(sources));
  return conclude(engine, get(engine, arguments));
}

}  // namespace tailrace::cli
