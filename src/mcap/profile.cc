#include "mcap/profile.h"

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/utf8.h"

namespace tailrace::mcap {
namespace {

constexpr std::array<std::string_view, 4> role_names = {"temporal", "static", "clears", "runs"};
constexpr std::string_view recording_prefix = "tailrace.recording.";
constexpr std::string_view label_prefix = "label.";

std::string_view value_of(const KeyValues& values, std::string_view key) {
  const auto found = values.find(key);
  return found == values.end() ? std::string_view() : found->second;
}

}  // namespace

void write_tag(const ChannelTag& tag, KeyValues& metadata) {
  metadata["tailrace.version"] = concat(profile_version);
  metadata["tailrace.recording"] = tag.recording;
  metadata["tailrace.writer"] = to_hex(tag.writer);
  metadata["tailrace.channel"] = concat(tag.number);
  metadata["tailrace.role"] = role_names.at(static_cast<size_t>(tag.role));
  if (tag.copy) metadata["tailrace.copy"] = "true";
  if (tag.adopted) metadata["tailrace.adopted"] = "true";
  if (tag.carry.latch > 0) metadata["tailrace.latch"] = concat(tag.carry.latch);
  if (tag.carry.video) metadata["tailrace.video"] = "true";
  if (tag.carry.max_age) metadata["tailrace.max_age"] = concat(*tag.carry.max_age);
}

Result<std::optional<ChannelTag>> read_tag(const KeyValues& metadata) {
  const std::string_view version = value_of(metadata, "tailrace.version");
  if (version.empty()) return std::nullopt;
  if (parse_integer<uint32_t>(version) != profile_version) {
    return unsupported("it follows version ", version,
                       " of the tailrace profile, and this program ", "reads version ",
                       profile_version);
  }
  const auto writer = parse_integer<uint64_t>(value_of(metadata, "tailrace.writer"), 16);
  const auto number = parse_integer<uint32_t>(value_of(metadata, "tailrace.channel"));
  const auto* const role = std::ranges::find(role_names, value_of(metadata, "tailrace.role"));
  if (!writer || !number || role == role_names.end()) {
    return damaged("its tailrace.writer, tailrace.channel or tailrace.role is malformed");
  }
  return ChannelTag{valid_utf8(value_of(metadata, "tailrace.recording")),
                    *writer,
                    *number,
                    static_cast<Role>(role - role_names.begin()),
                    value_of(metadata, "tailrace.copy") == "true",
                    {parse_integer<uint32_t>(value_of(metadata, "tailrace.latch")).value_or(0),
                     value_of(metadata, "tailrace.video") == "true",
                     parse_integer<Time>(value_of(metadata, "tailrace.max_age"))},
                    value_of(metadata, "tailrace.adopted") == "true"};
}

Metadata to_metadata(const RecordingInfo& recording, uint64_t unique) {
  Metadata record{
      concat(recording_prefix, to_hex(unique)),
      {{"version", concat(profile_version)}, {"id", recording.id}, {"name", recording.name}}};
  for (const auto& [key, value] : recording.labels) {
    record.metadata[concat(label_prefix, key)] = value;
  }
  return record;
}

std::optional<RecordingInfo> read_recording_info(const Metadata& metadata) {
  RecordingInfo recording{valid_utf8(value_of(metadata.metadata, "id")),
                          valid_utf8(value_of(metadata.metadata, "name"))};
  if (!metadata.name.starts_with(recording_prefix) || recording.id.empty()) return std::nullopt;
  for (const auto& [key, value] : metadata.metadata) {
    if (!key.starts_with(label_prefix)) continue;
    recording.labels[valid_utf8(key.substr(label_prefix.size()))] = valid_utf8(value);
  }
  return recording;
}

}  // namespace tailrace::mcap
