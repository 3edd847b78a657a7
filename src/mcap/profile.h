#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/recording_info.h"
#include "mcap/records.h"
#include "tailrace/status.h"

/// The channel metadata and metadata records of the `tailrace` profile. docs/mcap-profile.md is
/// the specification, and stored files depend on every name here.
namespace tailrace::mcap {

inline constexpr std::string_view profile_name = "tailrace";
inline constexpr uint32_t profile_version = 1;

inline constexpr std::string_view runs_topic = "/tailrace/runs";
inline constexpr std::string_view drops_topic = "/tailrace/drops";
/// Topics and metadata keys that start with these belong to the profile.
inline constexpr std::string_view reserved_topic_prefix = "/tailrace/";
inline constexpr std::string_view reserved_key_prefix = "tailrace.";

enum class Role {
  temporal,
  static_rows,
  clears,
  runs,  ///< The side channel: see runs.h.
};

/// Whose a channel is, and what it carries.
struct ChannelTag {
  std::string recording;
  uint64_t writer = 0;
  uint32_t number = 0;  ///< The writer's own, which stays as files rotate and ids are remapped.
  Role role = Role::temporal;
  bool copy = false;
};

void write_tag(const ChannelTag& tag, KeyValues& metadata);
/// Nothing for another program's channel. Fails on a later version, or a malformed tag.
Result<std::optional<ChannelTag>> read_tag(const KeyValues& metadata);

/// `unique` keeps the record's name apart from other files', which a stock merge demands.
Metadata to_metadata(const RecordingInfo& recording, uint64_t unique);
/// Nothing for any other metadata record.
std::optional<RecordingInfo> read_recording_info(const Metadata& metadata);

/// Sixteen lower-case digits.
std::string to_hex(uint64_t value);

}  // namespace tailrace::mcap
