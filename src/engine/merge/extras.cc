#include "engine/merge/extras.h"

#include <filesystem>

#include "base/random_id.h"
#include "engine/merge/bag_metadata.h"
#include "mcap/codec.h"
#include "mcap/side_channel.h"
#include "mcap/summary.h"
#include "source/message_file.h"
#include "source/ros/bag_folder.h"

namespace tailrace::engine::merging {
namespace {

/// Of the ROS 2 bags that the files are part of.
std::vector<source::FileStatus::Metadata> read_custom_data(const Input& input) {
  std::set<std::filesystem::path> folders;
  for (const source::MessageFile* file : input.files()) {
    if (file->status().profile != mcap::ros2_profile || file->status().path == "-") continue;
    folders.insert(std::filesystem::path(file->status().path).parent_path());
  }
  std::vector<source::FileStatus::Metadata> all;
  for (const std::filesystem::path& folder : folders) {
    // The sources have reported one that cannot be read.
    const auto read = source::ros::read_bag_metadata(folder);
    const auto bag = read.ok() ? *read : std::nullopt;
    if (bag && !bag->custom_data.empty())
      all.push_back({std::string(custom_data_name), bag->custom_data});
  }
  return all;
}

Status write_metadata(const Input& input, mcap::ProfileWriter& writer) {
  for (const RecordingInfo& recording : input.recordings()) {
    TR_TRY(writer.write(mcap::to_metadata(recording, random_id())));
  }
  std::set<std::pair<std::string, mcap::KeyValues>> written;
  const auto write = [&](const std::vector<source::FileStatus::Metadata>& records) -> Status {
    for (const auto& [name, values] : records) {
      if (written.emplace(name, values).second) TR_TRY(writer.write(mcap::Metadata{name, values}));
    }
    return {};
  };
  for (const source::MessageFile* file : input.files()) TR_TRY(write(file->status().metadata));
  return write(read_custom_data(input));
}

/// Tells attachments apart, without holding their data.
using Digest = std::tuple<uint64_t, uint64_t, std::string, std::string, size_t, uint64_t>;

Digest digest_of(const mcap::Attachment& attachment) {
  return {attachment.log_time,    attachment.create_time,
          attachment.name,        attachment.media_type,
          attachment.data.size(), mcap::stable_hash(to_text(attachment.data))};
}

Status write_attachments(const Input& input, mcap::ProfileWriter& writer) {
  std::set<Digest> written;
  for (const source::MessageFile* file : input.files()) {
    for (const source::FileStatus::Attachment& listed : file->status().attachments) {
      const auto body = mcap::read_record(file->file(), listed.offset, mcap::Opcode::attachment);
      const auto attachment = body.ok() ? mcap::parse_attachment(body->bytes()) : body.status();
      if (attachment.status().code() == StatusCode::damaged) {
        file->segments().front()->report_damage("skipped an attachment: " +
                                                attachment.status().message());
        continue;
      }
      TR_TRY(attachment.status());
      if (written.insert(digest_of(*attachment)).second) TR_TRY(writer.write(*attachment));
    }
  }
  return {};
}

}  // namespace

Status write_extras(const Input& input, mcap::ProfileWriter& writer) {
  TR_TRY(write_metadata(input, writer));
  return write_attachments(input, writer);
}

}  // namespace tailrace::engine::merging
