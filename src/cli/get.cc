#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "engine/json_output.h"

namespace tailrace::cli {
namespace {

/// What the recordings that have the topic cover on the timeline.
TimeRange span_of(const engine::Engine& engine, const GetArguments& arguments) {
  TimeRange span;
  for (const RecordingSummary& recording : engine.recordings()) {
    if (!recording.topics.contains(arguments.topic)) continue;
    if (!arguments.recording.empty() && recording.info.id != arguments.recording) continue;
    for (const TimelineBounds& timeline : recording.timelines()) {
      if (timeline.name == arguments.timeline) span.include(timeline.range);
    }
  }
  return span;
}

Result<Time> time_of(const engine::Engine& engine, const GetArguments& arguments) {
  const engine::Moment at = arguments.at.value_or(engine::Moment{max_time});
  TimeRange span = span_of(engine, arguments);
  if (at.is_offset && span.empty()) {
    // The index of another program's file has only log times.
    TR_ASSIGN(const Histogram rows, engine.histogram({.timeline = arguments.timeline,
                                                      .buckets = 1,
                                                      .exact = true,
                                                      .recording = arguments.recording}));
    span.include(rows.start);
  }
  return at.within(span);
}

Status get(engine::Engine& engine, const GetArguments& arguments) {
  const ProgressLine progress(engine.progress());
  TR_TRY(engine.load());
  TR_ASSIGN(const Time at, time_of(engine, arguments));
  TR_ASSIGN(const std::optional<store::Latest> latest,
            engine.latest_at({arguments.recording, arguments.topic}, arguments.timeline, at));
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
