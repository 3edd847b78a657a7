#include <array>
#include <cmath>

#include "cli/outcome.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/text_table.h"
#include "engine/json_output.h"

namespace tailrace::cli {
namespace {

using Align = TextTable::Align;

std::string format_bytes(uint64_t bytes) {
  constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return concat(std::round(amount * 10) / 10, " ", units.at(unit));
}

std::string format_bounds(const TimelineBounds& timeline) {
  const auto [start, end] = timeline.range;
  switch (timeline.kind) {
    case TimelineKind::sequence: return concat(start, " to ", end);
    case TimelineKind::duration:
      return concat(format_duration(start), " to ", format_duration(end));
    case TimelineKind::timestamp: break;
  }
  return concat(format_timestamp(start), " to ", format_timestamp(end), " (",
                format_duration(saturating_subtract(end, start)), ")");
}

void append_table(std::string& out, TextTable table, std::vector<TextTable::Cells> rows) {
  for (auto& cells : rows) {
    for (std::string& cell : cells) cell = printable(cell);
    table.fit(cells);
  }
  for (const auto& cells : rows) append(out, "  ", table.line(cells));
}

void describe_recording(std::string& out, const RecordingSummary& recording) {
  const RecordingInfo& info = recording.info;
  std::vector<TextTable::Cells> facts = {{"id", info.id}};
  for (const auto& [key, value] : info.labels) facts.push_back({"label", concat(key, "=", value)});
  for (const auto& timeline : recording.timelines()) {
    facts.push_back({timeline.name, format_bounds(timeline)});
  }
  uint64_t messages = 0;
  std::vector<TextTable::Cells> topics = {{"topic", "messages", "encoding", "schema"}};
  for (const auto& [name, topic] : recording.topics) {
    messages += topic.rows();
    topics.push_back({name, concat(topic.static_rows > 0 ? "static " : "", topic.rows()),
                      engine::list_of(topic, &ChannelFormat::encoding),
                      engine::list_of(topic, &ChannelFormat::schema_name)});
  }
  facts.push_back(
      {"messages", concat(messages, " on ", count_of(recording.topics.size(), "topic"))});

  append(out, "Recording ", printable(info.name.empty() ? info.id : info.name), "\n");
  append_table(out, TextTable({Align::left, Align::left}), std::move(facts));
  out += '\n';
  if (recording.topics.empty()) return;
  append_table(out, TextTable({Align::left, Align::right, Align::left, Align::left}),
               std::move(topics));
  out += '\n';
}

void describe_files(std::string& out, const engine::Overview& overview) {
  out += "Files\n";
  for (const source::FileStatus& file : overview.files) {
    std::vector<std::string> facts = {format_bytes(file.bytes),
                                      std::string(engine::state_name(file, overview))};
    if (!file.profile.empty()) facts.push_back("profile " + file.profile);
    if (!file.library.empty()) facts.push_back("written by " + file.library);
    append(out, "  ", printable(file.path + ": " + join(facts, ", ")), "\n");
    for (const auto& attachment : file.attachments) {
      append(out, "    attachment ", printable(attachment.name), ", ",
             format_bytes(attachment.bytes), "\n");
    }
    for (const auto& metadata : file.metadata)
      append(out, "    metadata ", printable(metadata.name), "\n");
  }
}

Status info(engine::Engine& engine, const InfoArguments& arguments) {
  const ProgressLine progress(engine.progress());
  TR_TRY(engine.load());
  engine.check_schemas();
  const engine::Overview overview = engine.overview();
  std::string out;
  if (arguments.format == "json") {
    JsonWriter json(out);
    engine::write_members(json.begin_object(), overview, engine::TimesAs::numbers);
    json.end_object();
    out += '\n';
  } else {
    for (const auto& recording : overview.recordings) describe_recording(out, recording);
    describe_files(out, overview);
  }
  return print(out);
}

}  // namespace

int run(const InfoArguments& arguments) {
  engine::EngineOptions options = engine_options(arguments.sources);
  options.sources.readers.bundles_blocks = true;
  engine::Engine engine(std::move(options));
  return conclude(engine, info(engine, arguments));
}

}  // namespace tailrace::cli
