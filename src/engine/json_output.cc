#include "engine/json_output.h"

#include <arrow/type.h>

#include <algorithm>

#include "columns/format.h"
#include "source/recorders.h"

namespace tailrace::engine {
namespace {

void write_strings(JsonWriter& json, const auto& map) {
  json.begin_object();
  for (const auto& [key, value] : map) json.member(key, value);
  json.end_object();
}

void write_file(JsonWriter& json, const source::FileStatus& file, const Overview& overview) {
  json.begin_object().member("path", file.path).member("state", state_name(file, overview));
  json.member("bytes", file.bytes).member("profile", file.profile).member("library", file.library);
  if (file.has_connected) json.member("dropped", file.dropped);
  if (const std::string advice = source::advice_on_lag(file);
      overview.following && file.has_writer && !advice.empty()) {
    write_time(json.key("lag").begin_object().key("since"), file.last_rows_at, TimesAs::strings);
    json.member("advice", advice).end_object();
  }
  json.key("attachments").begin_array();
  for (const auto& attachment : file.attachments) {
    json.begin_object().member("name", attachment.name).member("media_type", attachment.media_type);
    json.member("bytes", attachment.bytes).end_object();
  }
  json.end_array().key("metadata").begin_array();
  for (const auto& metadata : file.metadata) {
    write_strings(json.begin_object().member("name", metadata.name).key("values"), metadata.values);
    json.end_object();
  }
  json.end_array().end_object();
}

bool is_latched(const std::shared_ptr<const ChannelFormat>& format) {
  // Every format in an event is a store's channel.
  return std::static_pointer_cast<const store::Channel>(format)->latch > 0;
}

void write_recording(JsonWriter& json, const RecordingSummary& recording, TimesAs style) {
  const RecordingInfo& info = recording.info;
  json.begin_object().member("id", info.id).member("name", info.name.empty() ? info.id : info.name);
  write_strings(json.key("labels"), info.labels);
  json.key("timelines").begin_array();
  for (const TimelineBounds& timeline : recording.timelines()) {
    json.begin_object().member("name", timeline.name).member("kind", name_of(timeline.kind));
    write_time(json.key("start"), timeline.range.min, style);
    write_time(json.key("end"), timeline.range.max, style);
    json.end_object();
  }
  json.end_array().key("topics").begin_array();
  for (const auto& [name, topic] : recording.topics) {
    json.begin_object().member("name", name);
    json.member("schema", list_of(topic, &ChannelFormat::schema_name));
    json.member("encoding", list_of(topic, &ChannelFormat::encoding));
    json.member("count", topic.rows()).member("static", topic.static_rows > 0);
    json.member("latched", std::ranges::any_of(topic.channels, is_latched));
    json.member("bytes", topic.bytes).member("version", topic.version).end_object();
  }
  json.end_array().end_object();
}

}  // namespace

void write_time(JsonWriter& json, Time time, TimesAs style) {
  style == TimesAs::numbers ? json.value(time) : json.value(concat(time));
}

void write_collected(JsonWriter& json, std::span<const CollectedSpan> spans, TimesAs style) {
  json.key("collected").begin_array();
  for (const auto& [recording, topic, timeline, times] : spans) {
    json.begin_object()
        .member("recording", recording)
        .member("topic", topic)
        .member("timeline", timeline);
    write_time(json.key("start"), times.min, style);
    write_time(json.key("end"), times.max, style);
    json.end_object();
  }
  json.end_array();
}

void write_members(JsonWriter& json, const Overview& overview, TimesAs style) {
  json.key("sources").begin_array();
  for (const auto& file : overview.files) write_file(json, file, overview);
  json.end_array().key("recordings").begin_array();
  for (const auto& recording : overview.recordings) write_recording(json, recording, style);
  write_collected(json.end_array(), overview.collected, style);
  json.key("problems").begin_array();
  for (const Problem& problem : overview.problems) {
    json.begin_object().member("subject", problem.subject).member("message", problem.describe());
    json.member("count", problem.count).end_object();
  }
  json.end_array();
}

void write_values(JsonWriter& json, const store::Latest& latest) {
  json.begin_object();
  for (const auto& [field, column] : latest.values) {
    if (column) {
      columns::write_json(json.key(field), *column, 0);
    } else {
      json.key(field).null();
    }
  }
  json.end_object();
}

void write_row(JsonWriter& json, const Fields& fields, std::span<const Column> columns,
               int64_t row) {
  json.begin_object();
  for (size_t i = 0; i < fields.size(); ++i) {
    columns::write_json(json.key(fields[i]->name()), *columns[i], row);
  }
  json.end_object();
}

std::string_view state_name(const source::FileStatus& file, const Overview& overview) {
  using State = source::FileStatus::State;
  if (file.state == State::finished) return "finished";
  if (file.state == State::failed) return "failed";
  if (file.is_connecting) return file.has_connected ? "reconnecting" : "connecting";
  if (file.has_writer && wall_clock() - file.last_drop_at < 3 * nanos_per_second) return "dropping";
  return overview.following && file.has_writer ? "following" : "unfinished";
}

std::string list_of(const TopicSummary& topic, const std::string ChannelFormat::* member) {
  std::vector<std::string> values;
  for (const auto& channel : topic.channels) {
    const std::string& value = (*channel).*member;
    if (!value.empty() && std::ranges::count(values, value) == 0) values.push_back(value);
  }
  return join(values, ", ");
}

}  // namespace tailrace::engine
