#include "source/stored_message.h"

#include <simdjson.h>

namespace tailrace::source {

std::optional<mcap::Identity> StoredMessage::identity() const {
  if (const mcap::ChannelTag* tag = binding.own_tag()) {
    return mcap::Identity{{tag->writer, tag->number}, row.sequence};
  }
  const mcap::Adoption adopted = adoption();
  return adopted.source == 0 ? std::nullopt : std::optional(adopted.identity());
}

mcap::Adoption StoredMessage::adoption() const {
  if (match.run && match.run->adoptions) return match.run->adoptions->at(match.index);
  return {binding.source, ordinal, row.id.origin, row.id.position};
}

std::optional<Clear> StoredMessage::as_clear() const {
  std::vector<TimelineValue> timelines;
  for_each_user_time([&](const mcap::Run::Timeline& timeline, Time time) {
    timelines.push_back({timeline.name, timeline.kind, time});
  });
  return read_clear(row, timelines);
}

std::optional<Clear> read_clear(const store::Row& row, std::span<const TimelineValue> timelines) {
  simdjson::dom::parser parser;
  const simdjson::padded_string text(to_text(row.payload));
  const auto json = parser.parse(text);
  std::string_view topic;
  if (json["topic"].get(topic) != simdjson::SUCCESS) return std::nullopt;
  const auto flag = [&](const char* name) {
    bool value = false;
    return json[name].get(value) == simdjson::SUCCESS && value;
  };
  Clear clear{std::string(topic), flag("recursive"), row.id};
  if (flag("static")) return clear;
  clear.times.emplace(log_time_timeline, row.log_time);
  clear.times.emplace(publish_time_timeline, row.publish_time);
  for (const TimelineValue& timeline : timelines) clear.times.emplace(timeline.name, timeline.time);
  return clear;
}

}  // namespace tailrace::source
