#include "engine/merge/bag_metadata.h"

#include <algorithm>

#include "base/errors.h"
#include "base/json_writer.h"
#include "mcap/side_channel.h"
#include "mcap/summary.h"
#include "source/ros/qos.h"

namespace tailrace::engine::merging {
namespace {

/// The last version that holds QoS as a string of numbers, which every ROS 2 release reads.
constexpr int bag_version = 8;

/// A JSON string is a YAML one too.
std::string quote(std::string_view text) {
  std::string out;
  JsonWriter(out).value(text);
  return out;
}

std::string describe_topic(const mcap::Summary& summary, const mcap::Channel& channel) {
  const auto value_of = [&](std::string_view key) {
    const auto found = channel.metadata.find(key);
    return found == channel.metadata.end() ? std::string() : found->second;
  };
  const auto schema = std::ranges::find(summary.schemas, channel.schema_id, &mcap::Schema::id);
  return concat("    - topic_metadata:\n        name: ", quote(channel.topic),
                "\n        type: ", quote(schema == summary.schemas.end() ? "" : schema->name),
                "\n        serialization_format: ", quote(channel.message_encoding),
                "\n        offered_qos_profiles: ",
                quote(source::ros::number_policies(value_of(mcap::qos_key))),
                "\n        type_description_hash: ", quote(value_of("topic_type_hash")), "\n");
}

std::string describe_extent(const mcap::Statistics& statistics, std::string_view indent) {
  return concat(indent, "starting_time:\n", indent,
                "  nanoseconds_since_epoch: ", statistics.message_start_time, "\n", indent,
                "duration:\n", indent,
                "  nanoseconds: ", statistics.message_end_time - statistics.message_start_time,
                "\n", indent, "message_count: ", statistics.message_count, "\n");
}

std::string describe_custom_data(const mcap::Summary& summary) {
  mcap::KeyValues all;
  for (const auto& [name, values] : summary.metadata) {
    if (name == custom_data_name) all.insert(values.begin(), values.end());
  }
  std::string yaml = all.empty() ? "  custom_data: {}\n" : "  custom_data:\n";
  for (const auto& [key, value] : all) append(yaml, "    ", quote(key), ": ", quote(value), "\n");
  return yaml;
}

std::string describe_bag(const mcap::Summary& summary, const std::string& file_name) {
  // A topic's originals and its copies are two channels, and one entry.
  std::map<std::string, uint64_t> counts;
  for (const mcap::Channel& channel : summary.channels) {
    counts[describe_topic(summary, channel)] +=
        summary.statistics.channel_message_counts.at(channel.id);
  }
  std::string yaml = concat("rosbag2_bagfile_information:\n  version: ", bag_version,
                            "\n  storage_identifier: mcap\n");
  append(yaml, describe_extent(summary.statistics, "  "));
  append(yaml, "  topics_with_message_count:", counts.empty() ? " []\n" : "\n");
  for (const auto& [topic, count] : counts) {
    append(yaml, topic, "      message_count: ", count, "\n");
  }
  append(yaml, "  compression_format: \"\"\n  compression_mode: \"\"\n");
  append(yaml, "  relative_file_paths:\n    - ", quote(file_name), "\n");
  append(yaml, "  files:\n    - path: ", quote(file_name), "\n");
  append(yaml, describe_extent(summary.statistics, "      "));
  append(yaml, describe_custom_data(summary), "  ros_distro: \"\"\n");
  return yaml;
}

}  // namespace

Status write_bag_metadata(const std::string& folder, const std::string& file_name) {
  TR_ASSIGN(const auto file, open_input(concat(folder, "/", file_name)));
  const std::optional<mcap::Summary> summary = mcap::read_summary(*file);
  if (!summary) return damaged("cannot read back the summary of ", file_name);
  TR_ASSIGN(const auto yaml, create_output(folder + "/metadata.yaml", IfExists::fail));
  TR_TRY(yaml->write(to_bytes(describe_bag(*summary, file_name))));
  TR_TRY(yaml->sync());
  return yaml->close();
}

}  // namespace tailrace::engine::merging
