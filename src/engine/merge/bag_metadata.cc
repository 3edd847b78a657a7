#include "engine/merge/bag_metadata.h"

#include <algorithm>
#include <filesystem>

#include "base/errors.h"
#include "base/json_writer.h"
#include "engine/replace_file.h"
#include "mcap/side_channel.h"
#include "mcap/summary.h"
#include "source/formats.h"
#include "source/locate.h"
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

/// What a bag's metadata says of its files.
class Bag {
 public:
  void add(const std::string& file_name, const mcap::Summary& summary) {
    const mcap::Statistics& own = summary.statistics;
    // A topic's originals and its copies are two channels, and one entry.
    for (const mcap::Channel& channel : summary.channels) {
      uint64_t& count = counts_[describe_topic(summary, channel)];
      // Another program may leave out a channel that has no message.
      if (const auto own_count = own.channel_message_counts.find(channel.id);
          own_count != own.channel_message_counts.end())
        count += own_count->second;
    }
    if (own.message_count > 0) {
      const uint64_t start = all_.message_count > 0 ? all_.message_start_time : UINT64_MAX;
      all_.message_start_time = std::min(start, own.message_start_time);
      all_.message_end_time = std::max(all_.message_end_time, own.message_end_time);
      all_.message_count += own.message_count;
    }
    append(paths_, "    - ", quote(file_name), "\n");
    append(files_, "    - path: ", quote(file_name), "\n", describe_extent(own, "      "));
    for (const auto& [name, values] : summary.metadata) {
      if (name == custom_data_name) custom_data_.insert(values.begin(), values.end());
    }
  }

  std::string describe() const {
    std::string yaml = concat("rosbag2_bagfile_information:\n  version: ", bag_version,
                              "\n  storage_identifier: mcap\n", describe_extent(all_, "  "));
    append(yaml, "  topics_with_message_count:", counts_.empty() ? " []\n" : "\n");
    for (const auto& [topic, count] : counts_) {
      append(yaml, topic, "      message_count: ", count, "\n");
    }
    append(yaml, "  compression_format: \"\"\n  compression_mode: \"\"\n");
    append(yaml, "  relative_file_paths:\n", paths_, "  files:\n", files_);
    append(yaml, "  custom_data:", custom_data_.empty() ? " {}\n" : "\n");
    for (const auto& [key, value] : custom_data_) {
      append(yaml, "    ", quote(key), ": ", quote(value), "\n");
    }
    return yaml + "  ros_distro: \"\"\n";
  }

 private:
  mcap::Statistics all_;
  std::map<std::string, uint64_t> counts_;
  std::string paths_;
  std::string files_;
  mcap::KeyValues custom_data_;
};

Status write_text(const std::string& path, std::string_view text, IfExists if_exists) {
  TR_ASSIGN(const auto file, create_output(path, if_exists));
  TR_TRY(file->write(to_bytes(text)));
  TR_TRY(file->sync());
  return file->close();
}

}  // namespace

Status write_bag_metadata(const std::string& folder, const std::string& file_name) {
  TR_ASSIGN(const auto file, open_input(concat(folder, "/", file_name)));
  const std::optional<mcap::Summary> summary = mcap::read_summary(*file);
  if (!summary) return damaged("cannot read back the summary of ", file_name);
  Bag bag;
  bag.add(file_name, *summary);
  return write_text(folder + "/metadata.yaml", bag.describe(), IfExists::fail);
}

Status update_bag_metadata(const std::string& folder) {
  constexpr std::string_view mark = "# Written by tailrace record, each time that it ends.\n";
  const std::string path = folder + "/metadata.yaml";
  if (const auto old = open_input(path); old.ok() && !source::begins_with(**old, mark)) {
    return invalid_argument(path, " is another program's, and does not list the new files");
  }
  TR_ASSIGN(const std::vector<std::string> paths, source::list_folder(folder));
  Bag bag;
  for (const std::string& each : paths) {
    TR_ASSIGN(const auto file, open_input(each));
    const std::optional<mcap::Summary> summary = mcap::read_summary(*file);
    if (summary && summary->header.profile == mcap::ros2_profile) {
      bag.add(std::filesystem::path(each).filename(), *summary);
    }
  }
  return replace_file(path, [&](const std::string& temporary) {
    return write_text(temporary, concat(mark, bag.describe()), IfExists::replace);
  });
}

}  // namespace tailrace::engine::merging
