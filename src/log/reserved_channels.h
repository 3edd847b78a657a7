#pragma once

#include "base/json_writer.h"
#include "tailrace/channel.h"

/// The profile's own channels, whose JSON messages are each about some other topic.
namespace tailrace::detail {

inline ChannelOptions reserved_channel(std::string name, std::string_view properties) {
  return {.encoding = "json",
          .schema = {std::move(name), "jsonschema",
                     concat(R"({"type":"object","properties":{"topic":{"type":"string"},)",
                            properties, "}}")}};
}

inline ChannelOptions clears_options() {
  return reserved_channel("tailrace.Clear",
                          R"("recursive":{"type":"boolean"},"static":{"type":"boolean"})");
}

inline ChannelOptions drops_options() {
  return reserved_channel("tailrace.Drops", R"("count":{"type":"integer"})");
}

inline std::string drops_message(std::string_view topic, uint64_t count) {
  std::string json;
  JsonWriter(json).begin_object().member("topic", topic).member("count", count).end_object();
  return json;
}

}  // namespace tailrace::detail
